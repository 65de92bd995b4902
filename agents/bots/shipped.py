"""The names of the bots that come with the package."""

from pathlib import Path

from zombi_env.agents.interface.names import unlabelled

# Classes under zombi_env.agents.bots, imported on demand since each may have to be compiled.
SCRIPTS = {
    "random": "scripted.uniform:Random",
    "bloc": "scripted.bloc:Bloc",
    "tactician": "scripted.ladder:Tactician",
    "diplomat": "scripted.ladder:Diplomat",
    "liar": "scripted.ladder:Liar",
    "trusting": "scripted.ladder:Trusting",
    "staller": "scripted.ladder:Staller",
    "martyr": "scripted.ladder:Martyr",
    "neighbour": "stand_ins.neighbour.play:Neighbour",
    "search": "search.race:Search",
    "champion-search": "search.policy_search:ChampionSearch",
}
HELD_OUT = {
    "hermit": "held_out.hermit:Hermit",
    "avenger": "held_out.avenger:Avenger",
    "merchant": "held_out.merchant:Merchant",
}
SUITE_ONLY = {  # held out too, for version 2 of the suite
    "newcomer": "held_out.newcomer:Newcomer",
    "klutz": "held_out.newcomer:Klutz",
    "oathbreaker": "held_out.tempers:Oathbreaker",
    "turncoat": "held_out.tempers:Turncoat",
    "sheriff": "held_out.tempers:Sheriff",
}
SEALED = {"guest": "stand_ins.guest.play:Guest"}  # held out too, for the test of the empty seat
CLASSES = SCRIPTS | HELD_OUT | SUITE_ONLY | SEALED
SCRIPTS_VERSION = "scripts-1"  # raise it when any of the above plays differently
POLICIES = Path(__file__).parents[1] / "policies"
FROZEN = tuple(sorted(path.stem for path in POLICIES.glob("*.safetensors")))
LEVELS = {"novice": "novice-v2", "veteran": "veteran-v2", "champion": "champion-v2"}
FIRST_LEVELS = {level: f"{level}-v1" for level in LEVELS}  # what files of version 1 mean by them
HELD_OUT_POLICIES = ("maverick-v1", "stalwart-v1", "cheat-v1")
NAMES = (*CLASSES, *LEVELS, *FROZEN)


def is_held_out(name: str) -> bool:
    return unlabelled(name).strip().lower() in (*HELD_OUT, *SUITE_ONLY, *SEALED, *HELD_OUT_POLICIES)


def policy_path(name: str) -> Path | None:
    """Return the file of the shipped policy or level with this name, or None."""
    frozen = LEVELS.get(name, name)
    return POLICIES / f"{frozen}.safetensors" if frozen in FROZEN else None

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
PINNED = {
    "champion-search-v2": "search.policy_search:ChampionSearchV2",
    "champion-search-v3": "search.policy_search:ChampionSearch",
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
CLASSES = SCRIPTS | PINNED | HELD_OUT | SUITE_ONLY | SEALED
# What a journal knows each by. One that plays otherwise than its name once did needs its own.
SCRIPT_VERSIONS = dict.fromkeys(CLASSES, "scripts-1") | {"champion-search-v3": "search-3"}
POLICIES = Path(__file__).parents[1] / "policies"
FROZEN = tuple(sorted(path.stem for path in POLICIES.glob("*.safetensors")))
LEVELS = {"novice": "novice-v3", "veteran": "veteran-v3", "champion": "champion-v3"}
LATEST = LEVELS | {"champion-search": "champion-search-v3"}  # the names that change their play
EARLIER_VERSIONS = 1, 2  # of the levels, and of the configs and saves that mean them
HELD_OUT_POLICIES = ("maverick-v1", "stalwart-v1", "cheat-v1")
NAMES = (*CLASSES, *LEVELS, *FROZEN)


def is_held_out(name: str) -> bool:
    return unlabelled(name).strip().lower() in (*HELD_OUT, *SUITE_ONLY, *SEALED, *HELD_OUT_POLICIES)


def as_of(version: int, bot: str) -> str:
    """Return the frozen bot that a name such as `champion` meant in a file of this version."""
    frozen = f"{(name := bot.strip().lower())}-v{version}"
    return frozen if version in EARLIER_VERSIONS and name in LATEST and frozen in NAMES else bot


def policy_path(name: str) -> Path | None:
    """Return the file of the shipped policy or level with this name, or None."""
    frozen = LEVELS.get(name, name)
    return POLICIES / f"{frozen}.safetensors" if frozen in FROZEN else None

"""The released commands and scripts, with their flags, settings, files and JSON."""

import http.client
import io
import json
import re
import runpy
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from tests.release import FIXTURES, OPTIONS, POLICY, ROOT, has
from zombi_env import Game, Record, Rules
from zombi_env.agents import load
from zombi_env.agents.remote import Remote
from zombi_env.cli import main
from zombi_env.eval import Results

DEFAULTS = Path(__file__).with_name("defaults.toml")
RULES = (
    "--players=7 --teams=4+3 --seating=fixed --attic-deck=drawn_down --ballots=open "
    "--talk=whispers --talk-rounds=2 --no-binding --binding --victory=majority --max-days=2"
)
MATCH = f"--deals=2 --games=4 --stop-early --seed=1 --workers=1 --move-seconds=5 --json {RULES}"
FLAGS = {
    "play": f"--level=bloc --bots=bloc --seat=1 --seed=1 --out=x {RULES}",
    "serve": "--port=0 --host=127.0.0.1 --bots=bloc --origin=* --search-budget=8",
    "simulate": f"--out=x --bots=bloc --games=1 --seed=1 --json {RULES}",
    "replay": "--seat=1 --check --no-check",
    "eval": f"--adhoc {MATCH}",
    "tournament": f"--out=x --adhoc --no-adhoc --interventions --no-interventions {MATCH}",
    "train": "--out=x --minutes=1 --config=plain --set=seed=1 --resume --algo=sb3 --device=cpu "
    f"--seed=1 {RULES}",
    "exploit": f"--minutes=1 --start=novice --deals=2 --out=x --set=seed=1 --seed=1 --json {RULES}",
    "convert": "",
    "bench": "--only=aec --rounds=1 --seconds=1 --json",
    "train/benchmarks/card.py": "--rival=bloc --control=bloc --deals=2 --seed=1",
    "train/benchmarks/match_speed.py": f"--games=2 --aec-games=2 --seed=1 --json {RULES}",
    "train/benchmarks/service_speed.py": "--bot=bloc --games=1 --clients=1 --seed=1 --json "
    + RULES,
}
FLAGS |= {"train/selfplay.py": FLAGS["train"], "eval/tournament.py": FLAGS["tournament"]}
SCORE = "bot field players condition score low high fair games deals stopped_early larger_team"
TINY = {"samples": 2000, "tables.games": 16, "tables.steps": 64, "ppo.minibatch": 256}
TINY |= {"reports": 1, "report_deals": 2, "league.snapshots": 2, "league.exploiter_updates": 1}


@pytest.fixture
def zombi(tmp_path, monkeypatch, capsys):
    """Runs a command as the console script does, or a script, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "250")
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line, *more, fails=False):
        first, *rest = [*line.split(), *map(str, more)]
        script = str(ROOT / first) if first.endswith(".py") else None
        monkeypatch.setattr(sys, "argv", [script, *rest] if script else ["zombi", first, *rest])
        code = 0
        try:
            if script:
                runpy.run_path(script, run_name="__main__")
            else:
                code = main()
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        assert bool(code) == fails, f"{code}\n{err}"
        return json.loads(out) if "--json" in rest and "--help" not in rest else out

    return run


def sets(settings):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{name} = {each}" for name, each in value.items()) + "}"
        return json.dumps(value)

    return [word for name, value in settings.items() for word in ("--set", f"{name}={toml(value)}")]


def test_the_console_script_and_extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    has(project["scripts"], "zombi")
    has(project["optional-dependencies"], "train eval serve render peers")


@pytest.mark.parametrize("command", FLAGS)
def test_flags(zombi, command):
    # Flags are parsed before help is shown, so a mere mention in another's help is not enough.
    zombi(f"{command} --no-such-flag --help", fails=True)
    shown = re.sub(r"\x1b\[[\d;]*m", "", zombi(f"{command} {FLAGS[command]} --help"))
    has(re.findall(r"--[a-z-]+", shown), re.sub(r"=\S*", "", FLAGS[command]))


def test_play_simulate_and_replay(zombi, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("h\nl\nq\n"))
    zombi("play --players 6 --level bloc --seat 1 --seed 3 --out left.jsonl")
    assert Record.load("left.jsonl").header.seed == 3
    figures = zombi(f"simulate --bots bloc,random --games 2 --out games --json {RULES}")
    has(figures, "games out bots scores")
    header = json.loads(Path("games/game-0-00001.jsonl").read_text("utf-8").splitlines()[0])
    assert header["bots"] == ["bloc", "random"] and OPTIONS.items() <= header["rules"].items()
    assert zombi("replay games/game-0-00001.jsonl")
    assert zombi("replay games/game-0-00001.jsonl --seat 3 --no-check")


def test_eval(zombi):
    source = "class First:\n    def act(self, view):\n        return view.legal_moves[0]\n"
    Path("released_bot.py").write_text(source, encoding="utf-8")
    figures = zombi(f"eval released_bot:First bloc --games 4 --adhoc --workers 1 --json {RULES}")
    has(figures, f"{SCORE} seed rules conduct faults")
    assert (figures["games"], figures["fair"], figures["faults"]) == (4, 0.5, [])


def test_tournament(zombi):
    results = zombi("tournament bloc random --players 6-7 --deals 2 --workers 1 --out cup --json")
    has(results, "format version env seed stop_early bots tables conduct listening faults")
    has(results["ranking"][0], "bot rating best worst")
    has(results["matches"][0], f"{SCORE} change faults")
    has(results["conduct"][0], "bot players against counts rates")
    has(results["listening"][0], "bot players measures")
    has([each.name for each in Path("cup").iterdir()], "report.html journal.sqlite")
    assert Results.read("cup/results.json") and results["format"] == "zombi-tournament"
    columns = Path("cup/games.csv").read_text("utf-8").splitlines()[0].split(",")
    has(columns, "bot field players condition deal seed team team_size score fault fault_of")


def test_speed_reports(zombi):
    bench = zombi("bench --only batch --rounds 1 --seconds 0.01 --json")
    has(bench, "speeds ratios figures notes machine")
    has(bench["speeds"]["batch"], "label decisions_per_second games_per_second")
    match = zombi(
        f"train/benchmarks/match_speed.py tactician bloc {FLAGS['train/benchmarks/match_speed.py']}"
    )
    has(match, "games match aec aec_without_bots")
    service = zombi(
        f"train/benchmarks/service_speed.py {FLAGS['train/benchmarks/service_speed.py']}"
    )
    has(service, "positions empty_us move_us move_with_list_us crowd")


def test_train_takes_every_setting_from_a_file_and_from_set(zombi):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    settings = {}
    for name, value in tomllib.loads(DEFAULTS.read_text("utf-8")).items():
        is_section = isinstance(value, dict)
        settings |= {f"{name}.{key}": value[key] for key in value} if is_section else {name: value}
    # Only a file of an older version may still use these.
    old = "version ppo.step_size guidance.pull guidance.whims network.thought league.rogues"
    for name in (*old.split(), "league.hide"):
        del settings[name]
    settings |= TINY | {"seed": 5, "baselines": ["bloc", "liar"], "rules.max_days": 3}
    # Taking a name means something only while an unknown one is refused.
    zombi("train --out refused", *sets(TINY | {"ppo.no_such_setting": 1}), fails=True)
    zombi("train --out run --config", DEFAULTS, *sets(settings))

    files = [each.name for each in Path("run").iterdir()]
    has(files, "policy.safetensors checkpoint.safetensors config.toml versions.json")
    assert tomllib.loads(Path("run/config.toml").read_text("utf-8"))["seed"] == 5
    assert load("run/policy.safetensors") and load(next(Path("run/snapshots").iterdir()))
    tags = EventAccumulator("run/logs").Reload().Tags()["scalars"]
    has(tags, "score/bloc score/liar conduct/pledge_rate conduct/pledges_kept_rate")
    has(tags, "loss/entropy loss/kl loss/clipped loss/value_loss loss/teacher_loss loss/cost")
    has(tags, "time/play time/learn time/report time/samples_per_second")
    has(tags, "schedule/learning_rate schedule/entropy schedule/imitation_weight")
    zombi("train --out run --resume --minutes 0.001")


@pytest.mark.parametrize("preset", ["quickstart", "plain", "veteran-v1", "champion-v1"])
def test_presets(zombi, preset):
    brief = {"samples": 1, "reports": 0, "league.exploiters": 0, "tables.per_update": 1}
    zombi(f"train --out run --players 6 --config {preset}", *sets(TINY | brief))


def test_exploit(zombi):
    line = "exploit bloc --players 6 --deals 2 --out run --json --start"
    figures = zombi(line, POLICY, *sets(TINY | {"samples": 1, "reports": 0}))
    has(figures, "bot players score low high fair games start minutes samples")
    assert load("run/policy.safetensors")


def test_stable_baselines3(zombi):
    from sb3_contrib import MaskablePPO

    from zombi_env.train.vec_env import SeatVecEnv

    assert SeatVecEnv(games=2, whole_team=True, rules=Rules(players=6)).reset().shape == (2, 317)
    env = SeatVecEnv(games=2, seed=0, opponents="random", teammates="bloc", seat=0, **OPTIONS)
    env.env_method("set_opponents", ["random", "bloc"])
    env.env_method("set_teammates", "random")
    MaskablePPO("MlpPolicy", env, gamma=1, n_steps=8, batch_size=16).learn(16).save("model.zip")
    ended = {}
    while "episode" not in ended:
        ended = env.step([mask.argmax() for mask in env.env_method("action_masks")])[-1][0]
    has(ended, "terminal_observation TimeLimit.truncated")
    zombi("convert model.zip model.safetensors")
    game = Game(seed=0, **OPTIONS)
    game.play(load("model.safetensors").act(game.view(game.seat)))
    assert load(FIXTURES / "flat-policy-v1.safetensors")

    zombi("train --algo sb3 --minutes 0.001 --players 6 --max-days 2 --out run")
    files = [each.name for each in Path("run").iterdir()]
    has(files, "policy.safetensors sb3-checkpoint.safetensors logs")


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "zombi_env", "serve", "--port", "0", "--host", "127.0.0.1"]
    command += ["--bots", f"bloc,mine={POLICY}", "--search-budget", "8"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as server:
        try:
            yield re.search(r"127\.0\.0\.1:\d+", server.stdout.readline()).group()
        finally:
            server.terminate()


def ask(address, route, body=None, status=200, **headers):
    with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        connection.request("POST" if body else "GET", route, body and json.dumps(body), headers)
        reply = connection.getresponse()
        data = reply.read()
    assert reply.status == status, data
    return json.loads(data) if "json" in reply.getheader("content-type", "") else data


def test_the_service(address):
    ask(address, "/v1/health", status=204)
    assert b"<html" in ask(address, "/")
    has(ask(address, "/v1/openapi.json")["paths"], "/v1/move /v1/bots /v1/health")
    offered = ask(address, "/v1/bots")
    assert (offered["bots"], offered["search_budget"]) == (["bloc", "mine"], 8)

    rooms = "hall", "attic", None, "hall", "hall", "basement"
    players = [{"team": n // 3, "alive": bool(room), "room": room} for n, room in enumerate(rooms)]
    offer = {"seat": 3, "choice": 4, "terms": "ammo"}
    view = {"seat": 0, "players": players, "hand": {"weapons": 1, "ammo": 2}}
    view["zombies"] = {"hall": 5, "attic": 0, "basement": 0}
    view["question"] = {"type": "answer", "kind": "victim", "candidates": [0, 3, 4], "offer": offer}
    reply = ask(address, "/v1/move", {"view": view})
    has(reply, "move say whisper probabilities")
    has(reply["probabilities"][0], "move probability")
    assert reply["move"] == {"type": "decline"}
    request = {"view": view | {"legal_moves": [{"type": "accept"}]}, "bot": "mine"}
    request |= {"language": "ru", "seed": 1, "budget": 8}
    assert ask(address, "/v1/move", request)["move"] == {"type": "accept"}
    has(ask(address, "/v1/move", request | {"budget": 9}, status=422), "detail field")
    ask(address, "/v1/move", request, status=403, Origin="http://unlisted.invalid")


def test_a_service_as_a_bot(address):
    game = Game(players=6, seed=0)
    game.play(load(f"http://{address}#mine").act(game.view(game.seat)))
    game.play(Remote(f"http://{address}", seed=0, timeout=120).act(game.view(game.seat)))

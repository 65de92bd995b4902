"""A real `zombi serve`, and the programs that use one."""

import json
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.agents.frontends.service.serving import ROOT, real_views
from zombi_env import Rules, View, cli
from zombi_env.agents.bots.shipped import SCRIPTS
from zombi_env.train.benchmarks.service_speed import running_service, serve_crowd, time_requests


@pytest.fixture(scope="module")
def address():
    with running_service("--search-budget", "8") as address:
        yield address


def test_by_default_it_is_on_loopback_and_every_shipped_bot_moves(address):
    assert address.startswith("http://127.0.0.1:")
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        offered = client.get("/v1/bots").json()
        assert (offered["bots"][0], offered["search_budget"]) == ("champion", 8)
        assert set(SCRIPTS) <= set(offered["bots"])
        for bot in offered["bots"]:
            for view in real_views()[::150]:
                reply = client.post("/v1/move", json={"view": view.model_dump(), "bot": bot})
                assert reply.json()["move"] in view.model_dump()["legal_moves"]


def test_the_request_in_the_docs_gets_the_reply_in_the_docs(address):
    text = (ROOT / "docs/frontends.md").read_text(encoding="utf-8")
    request = re.search(r"--data-binary @- <<'END'\n(.*?)END", text, re.DOTALL)[1]
    printed = json.loads(re.search(r"```json\n(.*?)```", text, re.DOTALL)[1])
    assert httpx.post(f"{address}/v1/move", content=request, trust_env=False).json() == printed
    assert View(**json.loads(request)["view"]).rules is None


def run_node(*arguments):
    assert shutil.which("node"), "this test needs Node.js 18 or newer"
    command = ["node", ROOT / "examples/node/day.mjs", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)


def test_the_node_example_plays_a_day(address):
    story = ""
    for arguments in [(), ("champion", "1", "ru"), *(("random", seed) for seed in "12345")]:
        run = run_node(address, *arguments)
        assert run.returncode == 0, run.stderr
        alive = run.stdout.splitlines()[-1].removeprefix("Alive at dawn: ").split(", ")
        eaten = re.findall(r"(\w+) is eaten", run.stdout)
        assert len(set(alive + eaten)) == len(alive + eaten) == 9
        story += run.stdout
    for event in "It's a deal", "truce", "round 2", "The victim vote", "is eaten", "голос":
        assert event in story


def test_the_node_example_fits_the_types_that_a_generator_makes_of_the_schema(address, tmp_path):
    tsc = shutil.which("tsc")
    assert tsc, "`make test` installs TypeScript"
    scripts = json.loads((ROOT / "examples/node/package.json").read_text())["scripts"]
    (tmp_path / "node_modules").symlink_to(Path(tsc).parents[1])
    (tmp_path / "schema.json").write_text(
        httpx.get(f"{address}/v1/openapi.json", trust_env=False).text
    )
    generate = re.sub(r"http\S+", "schema.json", scripts["types"])
    subprocess.run(generate.split(), cwd=tmp_path, check=True, capture_output=True)
    source = (ROOT / "examples/node/day.mjs").read_text("utf-8")
    for text, fits in (source, True), (source.replace('type: "apply"', 'type: "nap"'), False):
        (tmp_path / "day.mjs").write_text(text, encoding="utf-8")
        checked = subprocess.run(
            scripts["check"].split(), cwd=tmp_path, capture_output=True, text=True
        )
        assert (checked.returncode == 0) == fits, checked.stdout


def test_a_foreign_host_name_cannot_reach_it(address):
    headers = {"host": "rebound.example"}
    assert httpx.get(f"{address}/v1/bots", headers=headers, trust_env=False).status_code == 403


def test_the_node_example_shows_a_refusal(address):
    run = run_node(address, "nobody")
    assert run.returncode == 1
    assert "'nobody' is not offered" in run.stderr


def test_a_hundred_clients_at_once_finish_their_games(address):
    crowd = serve_crowd(address, Rules(players=6, max_days=1, talk="none"), range(100))
    assert crowd["errors"] == []
    assert crowd["moves"] >= 100 * 6
    assert len(serve_crowd(f"{address}#nobody", Rules(), range(2))["errors"]) == 2


def test_the_benchmark_times_each_kind_of_request(address):
    figures = time_requests(address, real_views()[:3])
    assert list(figures) == ["empty_us", "move_us", "move_with_list_us"]
    assert min(figures.values()) > 0


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        with pytest.raises(SystemExit, match=f"error: cannot listen on 127.0.0.1, port {port}"):
            cli.main(["serve", "--port", port, "--bots", "bloc"])


def test_the_service_needs_no_torch_and_a_remote_bot_no_extra():
    program = """
import sys
from zombi_env.agents import load
load("http://127.0.0.1:8000")  # connects only when asked for a move
assert not {"fastapi", "httpx", "uvicorn", "torch"} & set(sys.modules)
from zombi_env.agents.frontends.service.command import create_app
create_app(["champion"])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)

"""The built wheel, used outside the checkout with the core dependencies alone."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from zombi_env.errors import EXTRAS, how_to_install

ROOT = Path(__file__).parents[1]
FOLDERS = {"zombi_env": "zombi_env"} | {n: f"zombi_env/{n}" for n in ("agents", "eval", "train")}
# The extras are installed here, so importing them is made to fail as if they were not.
CORE_ONLY = f"""
import sys

class Absent:
    def find_spec(self, name, *_):
        if name in {[module for modules in EXTRAS.values() for module in modules]}:
            raise ModuleNotFoundError(f"No module named {{name!r}}", name=name)

sys.meta_path[:] = [Absent(), *(f for f in sys.meta_path if "editable" not in repr(f).lower())]
import zombi_env.cli
assert "site" in zombi_env.cli.__file__.split({os.sep!r}), zombi_env.cli.__file__
try:
    zombi_env.cli.main()
finally:
    print("loaded:", *sys.modules)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    junk = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "runs", "tests")
    shutil.copytree(ROOT, folder / "source", symlinks=True, ignore=junk)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run([*build, folder / "source"], cwd=folder, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


def zombi(site, *args):
    env = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-c", CORE_ONLY, *args]
    return subprocess.run(command, cwd=site.parent, env=env, capture_output=True, text=True)


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in found if path.suffix != ".pyc"}


def test_the_wheel_holds_the_source_and_nothing_else(site):
    source = {f"{home}/{file}" for name, home in FOLDERS.items() for file in files(ROOT / name)}
    assert {file for file in files(site) if ".dist-info/" not in file} == source
    assert (site / "zombi_env/agents/policies/champion-v1.safetensors").stat().st_size < 5_000_000


def test_the_core_install_plays_with_the_champion(site):
    done = zombi(site, "simulate", "--bots", "champion,bloc", "--games", "1", "--out", "games")
    assert done.returncode == 0, done.stderr
    assert len(list((site.parent / "games").glob("*.jsonl"))) == 1


@pytest.mark.parametrize(
    ("args", "extra"),
    [
        (["train", "--out", "run"], "train"),
        (["exploit", "bloc"], "train"),
        (["serve"], "serve"),
        (["tournament", "bloc", "random", "--out", "cup"], "eval"),
    ],
)
def test_a_missing_extra_gives_the_command_that_installs_it(site, args, extra):
    done = zombi(site, *args)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert how_to_install(extra).partition("-m pip")[2] in done.stderr


def test_that_command_names_the_extras_libraries_and_never_this_package():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    extras["train"] = extras["train"][1:] + extras["eval"]
    for extra in extras.keys() - {"dev"}:
        printed = shlex.split(how_to_install(extra).partition("pip install")[2])
        assert set(map(Requirement, printed)) == set(map(Requirement, extras[extra]))


def test_a_clone_that_was_never_installed_is_told_to_install_itself(monkeypatch):
    monkeypatch.setattr(sys, "path", [])  # so that no metadata is found
    assert how_to_install("train").endswith('-m pip install ".[train]"')


def test_a_clone_without_symlinks_imports_every_part(tmp_path):
    for name in FOLDERS:
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True)
    for name in FOLDERS.keys() - {"zombi_env"}:
        (tmp_path / "zombi_env" / name).unlink()
        (tmp_path / "zombi_env" / name).write_text(f"../{name}")
    program = (
        "import zombi_env.agents.seat as s, zombi_env.eval, zombi_env.train; print(s.__file__)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.strip() == str(tmp_path / "agents" / "seat.py")


@pytest.mark.parametrize("encoding", ["cp1251", "ascii"])
def test_a_narrow_console_stops_no_command(tmp_path, encoding):
    shutil.copy(ROOT / "agents/policies/novice-v1.safetensors", tmp_path / "é.safetensors")
    env = os.environ | {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": encoding,
    }
    zombi = [sys.executable, "-m", "zombi_env"]
    for args in (
        ["simulate", "--bots", "é.safetensors", "--max-days", "1", "--out", "games"],
        ["replay", "games/game-0-00001.jsonl"],
        ["bench", "--only", "threads", "--rounds", "1", "--seconds", "0.01"],
    ):
        subprocess.run([*zombi, *args], cwd=tmp_path, env=env, check=True, capture_output=True)


def test_help_waits_for_no_heavy_import(site):
    done = zombi(site, "--help")
    shown, _, loaded = done.stdout.partition("loaded:")
    assert "tournament" in shown and "typer" in loaded.split()
    assert not {"numba", "torch"} & set(loaded.split())


def test_the_stated_python_versions_are_those_that_every_dependency_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    allowed = list(SpecifierSet(project["requires-python"]).filter(f"3.{n}" for n in range(30)))
    for name in (Requirement(line).name for line in project["dependencies"]):
        theirs = SpecifierSet(metadata.metadata(name).get("Requires-Python", ""))
        assert list(theirs.filter(allowed)) == allowed, name
    assert f"Python {allowed[0]} to {allowed[-1]}" in (ROOT / "Makefile").read_text("utf-8")

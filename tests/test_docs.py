"""The manual's examples run, and its links and settings are true."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from zombi_env.train.settings.config import Config
from zombi_env.train.settings.config_file import upgrade

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    fence = rf"(?<!<!-- not run -->\n)^```{language}\n(.*?)^```"
    return re.findall(fence, page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_example_of_a_training_config_reads():
    (example,) = blocks(ROOT / "docs" / "training.md", "toml")
    assert upgrade(tomllib.loads(example), "example").table_rules()[0].talk == "whispers"


def test_the_table_of_training_settings_is_that_of_the_fields():
    rows, config = [], Config()
    for name, default in config.flat().items():
        section, _, key = name.rpartition(".")
        field = type(getattr(config, section) if section else config).model_fields[key]
        value = re.sub(r'"([\w-]+)": ', r"\1 = ", json.dumps(default))
        rows.append(f"| `{name}` | `{value}` | {' '.join(field.description.split())} |")
    page = (ROOT / "docs" / "training.md").read_text("utf-8")
    table = page.partition("| setting | default | meaning |\n")[2].partition("\n\n")[0]
    assert table.splitlines()[1:] == rows

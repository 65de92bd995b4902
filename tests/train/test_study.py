"""A study from Python: runs, their curves, the tutorial and the notebook."""

import csv
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
from scipy import stats

from tests.train.league.test_run import zombi
from tests.train.runs import SMALL
from zombi_env import ZombiError
from zombi_env.eval import plot_curves
from zombi_env.eval.reports.metrics import read_metrics
from zombi_env.train import train

ROOT = Path(__file__).parents[2]
SETTINGS = SMALL | {
    "reports": 2,
    "report_deals": 40,
    "league.opponents": {"self": 1, "base=bloc": 1},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for seed in range(3):
        train(folder / f"a-{seed}", samples=12_000, players=6, seed=seed, settings=SETTINGS)
    return folder


def steps(run, measure):
    return [each.step for each in read_metrics(run / "metrics.csv") if each.measure == measure]


def test_every_seed_has_the_same_steps_from_0(runs):
    for run in runs.iterdir():
        assert steps(run, "score/random") == [0, 6000, 12_000]
        assert steps(run, "loss/entropy") == list(range(240, 12_001, 240))
        assert steps(run, "league/base") and steps(run, "return")[-1] > 10_000
    points = read_metrics(runs / "a-0/metrics.csv")
    assert all(each.low <= each.value <= each.high for each in points)
    assert all(each.low < each.high for each in points if each.measure.startswith("score/"))
    assert all(10 < each.value < 1000 for each in points if each.measure == "length")


def test_a_resumed_run_drops_the_rows_of_its_lost_stretch(runs, tmp_path):
    run = shutil.copytree(runs / "a-0", tmp_path / "run")
    with (run / "metrics.csv").open("a") as file:
        file.write("13000,samples,99999,loss/entropy,1,1,1\n")
    train(run, resume=True, samples=24_000)
    found = steps(run, "loss/entropy")
    assert found == sorted(set(found)) and 13_000 not in found and found[-1] == 24_000


def test_a_band_is_students_interval_over_the_runs(runs, tmp_path):
    out = tmp_path / "new" / "curves.png"
    assert not zombi("plot", f"a={runs}/a-*", f"@1={runs}/a-1", "--out", out)
    assert out.read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader(out.with_suffix(".csv").open()))
    last = {row["group"]: row for row in rows if row["measure"] == "score/bloc"}
    each = [read_metrics(run / "metrics.csv") for run in sorted(runs.iterdir())]
    finals = [[point for point in its if point.measure == "score/bloc"][-1] for its in each]
    values = [point.value for point in finals]
    assert len(set(values)) > 1
    band = stats.t.interval(0.95, 2, np.mean(values), stats.sem(values))
    assert [float(last["a"][end]) for end in ("low", "high")] == pytest.approx(band)
    assert float(last["'@1"]["low"]) == finals[1].low


def test_a_file_saved_by_a_spreadsheet_gives_the_same_curves(runs, tmp_path):
    text = (runs / "a-0/metrics.csv").read_text()
    (tmp_path / "saved.csv").write_text(text + ",,,,,,\n", encoding="utf-8-sig", newline="\r\n")
    clean, saved = ({"a": path} for path in (runs / "a-0", tmp_path / "saved.csv"))
    assert plot_curves(clean, tmp_path / "a.svg") == plot_curves(saved, tmp_path / "b.svg")
    (tmp_path / "saved.csv").write_text(text.replace(",", ";"))
    with pytest.raises(ZombiError, match="with commas between"):
        plot_curves(saved, tmp_path / "b.svg")


def test_curves_that_cannot_be_drawn_are_refused(runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train("other", samples=7000, players=6, settings=SETTINGS)
    assert "different budgets" in zombi("plot", f"a={runs}/a-0", "a=other")
    assert "nothing matches" in zombi("plot", "a=none-*")
    assert "Did you mean" in zombi("plot", "other", "--measure", "retrun")
    Path("mine.csv").write_text("a ranking")
    for picture in ("other/metrics.png", "mine.png"):
        assert "the numbers would replace" in zombi("plot", "other", "--out", picture)
    assert not zombi("plot", "other") and not zombi("plot", "other")


def test_a_column_of_the_users_is_not_dropped_by_a_resume(runs, tmp_path):
    path = shutil.copytree(runs / "a-0", tmp_path / "run") / "metrics.csv"
    path.write_text(text := path.read_text().replace("\n", ",note\n"))
    with pytest.raises(ZombiError, match="a column of yours, 'note'"):
        train(path.parent, resume=True, samples=24_000)
    assert path.read_text() == text


def test_a_bot_object_trains_in_the_league_and_must_be_given_again(tmp_path):
    class First:
        def act_batch(self, observations, masks):
            return masks.argmax(1)

    pool = {"league.opponents": {First(): 1}}
    train(tmp_path, samples=3000, players=6, settings=SMALL | pool)
    assert steps(tmp_path, "league/First")
    with pytest.raises(ZombiError, match="<First> was an object: pass it again"):
        train(tmp_path, resume=True, samples=6000)
    assert train(tmp_path, resume=True, samples=6000, settings=pool).samples >= 6000
    with pytest.raises(ZombiError, match="at the top level"):
        train(tmp_path / "new", reward=lambda before, after, scores: scores)


def test_the_tutorial_runs_as_a_script_in_under_60_lines(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    (script,) = re.findall(r"```python\n(.*?)```", page, re.S)
    assert len(script.splitlines()) < 60
    (tmp_path / "study.py").write_text(script.replace("2_000_000, 200", "1, 10"))
    shutil.copy(ROOT / "examples/predict_horde.py", tmp_path)
    subprocess.run([sys.executable, "study.py"], cwd=tmp_path, check=True, timeout=900)
    for name in ("curves.png", "deals.png", "tournament/ranking.csv"):
        assert (tmp_path / name).stat().st_size
    assert "predicting,loss/extra" in (tmp_path / "curves.csv").read_text()


def test_the_notebook_shows_pictures_tables_and_progress_in_a_real_kernel(tmp_path):
    notebook = nbformat.read(ROOT / "examples/study.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=900).execute(cwd=tmp_path)
    game, view, match, results = (cell.outputs for cell in notebook.cells[1:])
    assert all("image/png" in each[-1].data for each in (game, view))
    assert "fair share" in match[-1].data["text/html"]
    assert "<td>homebody</td>" in results[-1].data["text/html"]
    printed = "".join(each.get("text", "") for each in (*match, *results))
    assert "of the budget" in printed and "round robin" in printed and "Warning" not in printed

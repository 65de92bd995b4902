"""report.html: one file, with no script and nothing to fetch."""

import functools
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.colors import to_hex

from zombi_env.eval.measures.conduct import RATES, derived
from zombi_env.eval.pairing import HANDICAPS
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.plots import dot_plot
from zombi_env.eval.reports.results import Results, Score

INTERVENTIONS = dict(zip(HANDICAPS, ("muted", "deaf", "barred from deals"), strict=True))
WORD = {
    "pledge_rate": "ballots with a pledge",
    "pledges_kept_rate": "pledges kept",
    "victim_pledges_kept_rate": "pledges kept, victim votes",
    "claim_rate": "forecasts claimed",
    "claims_true_rate": "claims true",
    "whispers_true_rate": "whispers true",
    "games_with_real_deal_across_rate": "games with a real deal across teams",
}
COMPANY = {
    "false_whispers_rate": "whispers false",
    "used_card_claims_rate": "claims of a used card",
    "handed_back_rate": "gifts handed straight back",
    "offers_per_game": "offers in a game",
    "eaten_with_ammo_rate": "eaten with the ammo to stop it",
    "trust": "deals less with betrayers, by",
}
LISTENING = {
    "pledge_follows": "its next pledge follows",
    "ballot_follows": "its ballot follows",
    "follows": "both together",
    "applies_after_teammates_claim": "applies to the room a teammate claims",
    "applies_after_opponents_claim": "applies to the room an opponent claims",
    "moved_by_claim": "all that a claim moves",
}


def shade(score: Score) -> str:
    """Red at 0, white at the fair share and blue at 1, pale enough for black text."""
    gap = score.score - score.fair
    lean = gap / (1 - score.fair if gap > 0 else score.fair)
    return to_hex(matplotlib.colormaps["RdBu"](0.5 + 0.27 * lean))


def _talk_plot(results: Results, bots: list[str], players: int) -> str | None:
    """Plot what each handicap cost each bot at this table, if any was played."""
    changed = [each for each in results.matches if each.players == players and each.change]
    series = {
        label: {each.bot: each.change for each in changed if each.condition == key and each.change}
        for key, label in INTERVENTIONS.items()
    }
    return (
        dot_plot(bots, series, 0, "change in the team's score", results.notes) if changed else None
    )


def fill(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def _conduct_by_bot(
    results: Results, players: int, against: str
) -> dict[str, dict[str, float | None]]:
    """Return each bot's rates and derived figures at one table, without their intervals."""
    return {
        each.bot: derived(each.counts)
        | {key: rate.value if rate else None for key, rate in each.rates.items()}
        for each in results.conduct
        if (each.players, each.against) == (players, against)
    }


def render(results: Results) -> str:
    bots = [place.bot for place in results.ranking]
    ratings = {"rating": {place.bot: place.rating for place in results.ranking}}
    paired = {(s.bot, s.teammate, s.players, "cross-play"): s for s in results.cross_play}
    return fill(
        "report.html",
        noticed=functools.partial(_conduct_by_bot, results),
        COMPANY=COMPANY,
        results=results,
        bots=bots,
        scores={(s.bot, s.field, s.players, s.condition): s for s in results.matches} | paired,
        conduct={(each.bot, each.players, each.against): each for each in results.conduct},
        listening={(each.bot, each.players): each.measures for each in results.listening},
        ranking_plot=dot_plot(bots, ratings, 1, "times the fair share", results.notes),
        talk_plots={t.players: _talk_plot(results, bots, t.players) for t in results.tables},
        shade=shade,
        places=wording.places,
        INTERVENTIONS=INTERVENTIONS,
        WORD=WORD,
        LISTENING=LISTENING,
        RATES=RATES,
    )

"""suite.html: one file, with no script and nothing to fetch."""

import statistics
from collections.abc import Sequence

from zombi_env.eval.reports.plots import dot_plot
from zombi_env.eval.reports.report import COMPANY, WORD, fill
from zombi_env.eval.suite import scenarios as suite


def render(cards: Sequence[suite.Scorecard], groups: Sequence[object]) -> str:
    bots, fair = (
        [card.bot for card in cards],
        {p: suite.fair_share(s) for p, s in suite.PARTS.items()},
    )
    plots = {
        part: dot_plot(bots, {part: {card.bot: card.parts[part] for card in cards}}, share, "score")
        for part, share in fair.items()
    }
    overall = {"overall": {card.bot: card.figure for card in cards}}
    return fill(
        "suite.html",
        cards=cards,
        groups=groups,
        parts={part: list(scenarios) for part, scenarios in suite.PARTS.items()},
        plots=plots
        | {"overall": dot_plot(bots, overall, statistics.fmean(fair.values()), "score")},
        faults=[fault for card in cards for fault in card.faults],
        labels={name: WORD[name] for name in ("pledges_kept_rate", "claims_true_rate")} | COMPANY,
        conduct={card.bot: card.conduct for card in cards},
    )

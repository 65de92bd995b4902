"""suite.html: one file, with no script and nothing to fetch."""

import statistics
from collections.abc import Sequence

from zombi_env.eval.reports.plots import dot_plot
from zombi_env.eval.reports.report import COMPANY, WORD, fill
from zombi_env.eval.suite import scenarios as suite


def render(cards: Sequence[suite.Scorecard], groups: Sequence[object], notes: list[str]) -> str:
    """Return the page. A plot that fails is added to `notes`, which the page shows."""
    bots, fair = (
        [card.bot for card in cards],
        {p: suite.fair_share(s) for p, s in suite.PARTS.items()},
    )
    figures = {part: {card.bot: card.parts[part] for card in cards} for part in fair}
    figures["overall"] = {card.bot: card.figure for card in cards}
    fair["overall"] = statistics.fmean(fair.values())
    return fill(
        "suite.html",
        cards=cards,
        groups=groups,
        notes=notes,
        parts={part: list(scenarios) for part, scenarios in suite.PARTS.items()},
        plots={p: dot_plot(bots, {p: figures[p]}, fair[p], "score", notes) for p in fair},
        faults=[fault for card in cards for fault in card.faults],
        labels={name: WORD[name] for name in ("pledges_kept_rate", "claims_true_rate")} | COMPANY,
        conduct={card.bot: card.conduct for card in cards},
    )

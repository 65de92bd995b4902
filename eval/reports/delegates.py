"""Where a bot answers some of a model's questions: that bot's own score, to set beside it."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from zombi_env.eval.pairing import Entry, Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.reports.results import Delegated
from zombi_env.eval.reports.summary import figure
from zombi_env.eval.reports.wording import cell
from zombi_env.eval.stats.intervals import difference, mean_interval


def baselines(pairings: Iterable[Pairing]) -> dict[Pairing, Pairing]:
    """For each match that scores such a model, the same deals with its delegate in its place."""
    return {
        each: Pairing(
            alone,
            each.field,
            each.rules,
            each.deals,
            each.seed,
            each.condition,
            label=f"alone, {alone.digest}",
        )
        for each in pairings
        if (alone := each.bot.baseline) and each.condition in ("team", "adhoc")
    }


def delegated(entry: Entry, ours: ArrayLike, theirs: ArrayLike) -> Delegated:
    """Compare the model's scores with its delegate's. Both have a row for each deal."""
    return Delegated(
        bot=entry.baseline.name if entry.baseline else "",
        questions=list(entry.questions),
        score=figure(mean_interval(theirs)),
        difference=figure(difference(ours, theirs)),
    )


def delegated_in(pairing: Pairing, match: Match, alone: Match) -> Delegated:
    """The same for a match, which may have stopped before its baseline did."""
    shared = min(len(match.scores), len(alone.scores))
    return delegated(pairing.bot, match.scores[:shared], alone.scores[:shared])


def in_words(who: str, found: Delegated) -> str:
    return (
        f"{who}: the model answered only {', '.join(found.questions)}. "
        f"By itself {found.bot} scores {cell(found.score)} on the same deals, "
        f"so the model adds {cell(found.difference)}."
    )

"""From played matches to their figures."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from zombi_env.agents.interface.guard import Fault
from zombi_env.agents.interface.player import USAGE
from zombi_env.arrays import Ints
from zombi_env.compiled import NONE
from zombi_env.errors import printable
from zombi_env.eval.measures.conduct import name_counts, rate_intervals
from zombi_env.eval.pairing import HANDICAPS, Pairing
from zombi_env.eval.played import Match, abandoned_by
from zombi_env.eval.reports.results import (
    Conduct,
    CrossPlay,
    Figure,
    Forfeits,
    Listening,
    Place,
    Results,
    Score,
    Usage,
)
from zombi_env.eval.stats.intervals import Interval, difference, ratio_interval
from zombi_env.eval.stats.ranking import rank


def figure(interval: Interval) -> Figure:
    return Figure(**interval._asdict())


@contextlib.contextmanager
def optional(what: str, notes: list[str]) -> Iterator[None]:
    """Wrap the making of one figure, so that its failure costs a note and not the whole report."""
    try:
        yield
    except Exception as error:
        notes.append(printable(f"{what} could not be worked out: {error!r:.200}"))


def culprit_name(pairing: Pairing, code: int, culprit: int) -> str:
    """Name the bot that forfeited. If a journal does not say which it was, name its whole side."""
    side = pairing.field if code < 0 else pairing.bot
    return side.name if culprit == NONE else printable(pairing.line_up.names[culprit])


def unplayable(matches: Mapping[Pairing, Match]) -> set[str]:
    """Return the names of the entries that made a match be abandoned."""
    sides = {pairing: abandoned_by(match) for pairing, match in matches.items()}
    return {(p.bot, p.field)[side].name for p, side in sides.items() if side is not None}


def score_of(pairing: Pairing, match: Match) -> Score:
    score, low, high = pairing.interval(match.scores)
    faults = [
        Forfeits(
            bot=culprit_name(pairing, code, culprit),
            fault=Fault(abs(code)).word,
            games=int(np.count_nonzero((match.faults == code) & (match.culprits == culprit))),
            first=printable(detail),
        )
        for (code, culprit), detail in sorted(match.details.items())
    ]
    clean = match.faults == 0
    unspoilt = None if clean.all() else ratio_interval(match.scores * clean, clean)
    fours = np.array(pairing.rules.teams) == 4
    uneven = fours.any() and not fours.all()
    return Score(
        bot=pairing.bot.name,
        field=pairing.field.name,
        players=pairing.rules.players,
        condition=pairing.condition,
        score=score,
        low=low,
        high=high,
        fair=match.estimate.fair,
        games=match.scores.size,
        deals=len(match.scores),
        stopped_early=len(match.scores) < pairing.deals and abandoned_by(match) is None,
        larger_team=figure(pairing.interval(match.scores[:, fours])) if uneven else None,
        without_forfeits=unspoilt and figure(unspoilt),
        faults=pool_faults(faults),
    )


def cross_play_score(pairing: Pairing, match: Match) -> CrossPlay:
    names = dict(zip(("bot", "teammate"), pairing.bot.parts, strict=True))
    return CrossPlay.model_validate(dict(score_of(pairing, match)) | names)


def pool_faults(faults: Iterable[Forfeits]) -> list[Forfeits]:
    pooled: dict[tuple[str, str], Forfeits] = {}
    for each in faults:
        empty = each.model_copy(update={"games": 0})
        pooled.setdefault((each.bot, each.fault), empty).games += each.games
    return [pooled[key] for key in sorted(pooled)]


def conduct_of(pairings: Sequence[Pairing], matches: Iterable[Match]) -> Conduct:
    """Sum one bot's conduct over matches at one table, which share their deals."""
    first, sums = pairings[0], dict[str, np.ndarray]()
    for match in matches:
        for name, counts in name_counts(match.counts).items():
            sums.setdefault(name, np.zeros(first.deals, np.int64))[: len(counts)] += counts.sum(1)
    rates = rate_intervals(sums)
    against: Literal["others", "itself"] = "itself" if first.field == first.bot else "others"
    return Conduct(
        bot=first.bot.name,
        players=first.rules.players,
        against=against,
        counts={name: int(sums[name].sum()) for name in sorted(sums)},
        rates={name: rate and figure(rate) for name, rate in rates.items()},
    )


def usage_of(matches: Iterable[tuple[Pairing, Match]]) -> list[Usage]:
    """Sum the requests and tokens of each entry that has a language model."""
    sums: dict[str, Ints] = {}
    for pairing, match in matches:
        sides = match.usage.sum((0, 1))
        for entry, counts in zip((pairing.bot, pairing.field), sides, strict=True):
            sums[entry.name] = sums.get(entry.name, 0) + counts
    named = {bot: dict(zip(USAGE, counts.tolist(), strict=True)) for bot, counts in sums.items()}
    return [
        Usage(bot=bot, **its, unusable_rate=its["unusable"] / its["requests"])
        for bot, its in named.items()
        if its["requests"]
    ]


def without_forfeits(match: Match) -> NDArray[np.float64]:
    """Return pseudo-scores whose mean, and its variance, are those of the unforfeited games."""
    clean = match.faults == 0
    mean = match.scores[clean].mean()
    return np.asarray(mean + (match.scores - mean) * clean / clean.mean())


def summarise(matches: Mapping[Pairing, Match]) -> Results:
    """Work out a tournament's figures, but for its deviation ratings."""
    pairings, scores, listening = list(matches), [], []
    robin: dict[str, list[np.ndarray]] = {}
    clean: dict[str, list[np.ndarray]] = {}
    plain: dict[tuple[str, int], np.ndarray] = {}  # self-play comes before its interventions
    groups: dict[tuple[str, int, bool], list[Pairing]] = {}
    for pairing, match in matches.items():
        name, players = pairing.bot.name, pairing.rules.players
        scores.append(score_of(pairing, match))
        if pairing.condition in HANDICAPS:
            shared = min(len(match.scores), len(plain[name, players]))
            change = difference(match.scores[:shared], plain[name, players][:shared])
            scores[-1].change = figure(change)
        if pairing.condition != "team":
            continue
        groups.setdefault((name, players, pairing.field == pairing.bot), []).append(pairing)
        if pairing.field != pairing.bot:
            robin.setdefault(name, []).append(match.scores)
            if not match.faults.all():
                clean.setdefault(name, []).append(without_forfeits(match))
            continue
        plain[name, players] = match.scores
        if pairing.listen:
            measures = {key: mean and figure(mean) for key, mean in match.listening.items()}
            listening.append(Listening(bot=name, players=players, measures=measures))
    risk = min(pairing.risk for pairing in pairings)
    spoilt = any(score.faults for score in scores)
    unspoilt = {p.bot: figure(p.rating) for p in rank(clean, risk)} if spoilt and clean else {}
    return Results(
        seed=pairings[0].seed,
        stop_early=any(pairing.stop_early for pairing in pairings),
        bots={pairing.bot.name: pairing.bot.digest for pairing in pairings},
        tables=list(dict.fromkeys(pairing.rules for pairing in pairings)),
        ranking=[
            Place(
                bot=p.bot,
                rating=figure(p.rating),
                best=p.best,
                worst=p.worst,
                without_forfeits=unspoilt.get(p.bot),
            )
            for p in rank(robin, risk)
        ],
        matches=scores,
        conduct=[conduct_of(group, (matches[p] for p in group)) for group in groups.values()],
        listening=listening,
        faults=pool_faults(fault for score in scores for fault in score.faults),
        usage=usage_of(matches.items()),
        notes=list(dict.fromkeys(note for pairing in pairings for note in pairing.bot.notes)),
    )

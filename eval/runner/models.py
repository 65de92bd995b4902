"""Pairings in which a language model sits."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from zombi_env.agents.table.model_run import expected_requests, model_run
from zombi_env.eval.runner.pairing import Pairing


@contextlib.contextmanager
def asking_models(
    pairings: Sequence[Pairing], workers: int | None, records: Path | None = None
) -> Iterator[int | None]:
    """Stands round a command's play. Gives its workers: one with a model, whose caps are one's."""
    requests: Counter[str] = Counter()
    for pairing in pairings:
        if pairing.bot.asks_a_model or pairing.field.asks_a_model:
            rules, others = pairing.rules, pairing.field.teams
            teams = [
                pairing.bot.teams[0],
                *itertools.islice(itertools.cycle(others), len(rules.teams) - 1),
            ]
            if pairing.condition == "adhoc":
                teams[0] = (*teams[0], *others[0] * 2)[:3]
            requests.update(expected_requests(teams, rules, pairing.deals * len(rules.teams)))
    plan = [(p.bot.name, p.field.name, p.rules.model_dump(), p.seed) for p in pairings]
    with model_run(requests, [plan, records and str(records.resolve())]):
        yield 1 if requests else workers

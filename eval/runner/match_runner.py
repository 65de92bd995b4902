"""Playing many matches on all cores. Chunks count in their own order, not as they end."""

import contextlib
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from rich.progress import MofNCompleteColumn, Progress

from zombi_env.agents.table.model_run import identify, model_run
from zombi_env.agents.table.requests import expected_requests
from zombi_env.core.threads import all_cores
from zombi_env.eval.notebook import progress_console
from zombi_env.eval.pairing import Pairing
from zombi_env.eval.played import Match
from zombi_env.eval.runner.entrants import asks_a_model, lives_here
from zombi_env.eval.runner.journal import Journal, StoredMatches, check_distinct
from zombi_env.eval.runner.workers import InProcess, Task, Workers

OnChunk: TypeAlias = Callable[[Pairing, int, Match], None]


@contextlib.contextmanager
def worker_pool(
    pairings: Sequence[Pairing], count: int | None, move_seconds: float
) -> Iterator[Workers]:
    """Provide the workers for a command's pairings, and keep the replies of any language model."""
    requests: Counter[str] = Counter()
    for each in pairings:
        if asks_a_model(each.bot) or asks_a_model(each.field):
            places = each.line_up.places.copy()
            places[0, 1:] = places[1 if each.condition == "adhoc" else 0, 1:]
            games = each.deals * len(each.rules.teams)
            requests += expected_requests(each.line_up._replace(places=places), each.rules, games)
            if each.most_requests:
                requests = Counter(
                    {spec: min(n, each.most_requests) for spec, n in requests.items()}
                )
    plan = [
        (
            identify(p.bot.teams + p.field.teams),
            p.rules.model_dump(),
            p.seed,
            p.condition,
            p.stop_early,
        )
        for p in pairings
    ]
    # With a model there is one worker, so that its limit on concurrency holds.
    workers = Workers(1 if requests else count or all_cores(), move_seconds)
    if any(lives_here(side) for each in pairings for side in (each.bot, each.field)):
        workers = InProcess()
    with model_run(requests, plan), contextlib.closing(workers):
        yield workers


def play_all(
    pairings: Sequence[Pairing],
    journal: Journal,
    workers: Workers,
    title: str,
    on_chunk: OnChunk | None = None,
) -> StoredMatches:
    """Play the chunks that the journal lacks. `on_chunk` gets each new one that is scored."""
    unfinished = {pairing: journal.scored_chunks(pairing) for pairing in pairings}
    scored, unscored = Counter[Pairing](), dict[tuple[Pairing, int], Match]()

    def count_chunks(pairing: Pairing) -> int:
        """Score what the journal now has of a pairing. Returns the games that this settles."""
        before = min(scored[pairing] * pairing.chunk_size, pairing.deals)
        for chunk in unfinished[pairing]:
            if chunk is None:
                return (scored[pairing] * pairing.chunk_size - before) * len(pairing.rules.teams)
            if on_chunk and (whole := unscored.pop((pairing, scored[pairing]), None)):
                on_chunk(pairing, scored[pairing], whole)
            scored[pairing] += 1
        del unfinished[pairing]
        return (pairing.deals - before) * len(pairing.rules.teams)

    total = sum(pairing.deals * len(pairing.rules.teams) for pairing in unfinished)
    done = sum(map(count_chunks, list(unfinished)))
    check_distinct(unfinished)
    # First chunks first, so that few are played for a match that has already stopped.
    tasks = (Task(pairing, chunk) for pairing in unfinished for chunk in range(pairing.chunks))
    waiting = deque(sorted(tasks, key=lambda task: task.chunk))
    columns, console = (*Progress.get_default_columns(), MofNCompleteColumn()), progress_console()
    with Progress(*columns, console=console, redirect_stdout=False, disable=not total) as progress:
        if done:
            console.print(f"{title}: resuming after {done:,} of {total:,} games")
        bar = progress.add_task(title, total=total, completed=done)
        while unfinished:
            while waiting and workers.free:
                task = waiting.popleft()
                if task.pairing in unfinished and not journal.get(task.pairing, task.chunk):
                    workers.give(task)
            for (pairing, index, _), chunk in workers.collect():
                if pairing in unfinished:
                    journal.put(pairing, index, chunk)
                    unscored |= {(pairing, index): chunk} if on_chunk else {}
                    before, done = done, done + count_chunks(pairing)
                    progress.update(bar, completed=done)
                    if not console.is_terminal and before * 10 // total < done * 10 // total < 10:
                        console.print(f"{title}: {done:,} of {total:,} games")
    return StoredMatches(journal, pairings)

"""Figures as plain text. Tables are Markdown, which reads well and pastes into a paper."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from zombi_env.eval.notebook import as_html
from zombi_env.eval.reports.results import Figure, Forfeits, Place, Results, Score, Usage


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the head."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in cells
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def span(value: float, low: float, high: float, digits: int = 3) -> str:
    return f"{value:z.{digits}f} [{low:z.{digits}f}, {high:z.{digits}f}]"


def places(place: Place) -> str:
    return str(place.best) if place.best == place.worst else f"{place.best} to {place.worst}"


def verdict(score: Score) -> str:
    if score.low > score.fair:
        return "above"
    return "below" if score.high < score.fair else "not clearly apart from"


def fault_lines(faults: Sequence[Forfeits]) -> Iterator[str]:
    for each in faults:
        yield f"{each.bot} forfeited {each.games:,} games ({each.fault}). First: {each.first}"


def cell(figure: Figure | None, digits: int = 3) -> str:
    return span(figure.value, figure.low, figure.high, digits) if figure else "-"


def usage_lines(usage: Sequence[Usage]) -> Iterator[str]:
    for each in usage:
        yield (
            f"{each.bot}: {each.requests:,} requests, {each.prompt_tokens:,} prompt and "
            f"{each.completion_tokens:,} completion tokens; {each.unusable_rate:.1%} of answers "
            f"were unusable, and {each.fallbacks:,} moves were made for it"
        )


def _standings(results: Results) -> tuple[list[list[list[str]]], list[str]]:
    """Return a tournament's short tables, and the remarks that go under them."""
    width = 4 if results.faults else 3
    ranking = [["place", "bot", "times the fair share [95%]", "without forfeits"]]
    for place in results.ranking:
        figures = (cell(each, 2) for each in (place.rating, place.without_forfeits))
        ranking.append([places(place), place.bot, *figures])
    rated = [["players", "bot", "deviation rating [95%]", "without forfeits"]]
    for each in results.deviation:
        rated.append([str(each.players), each.bot, cell(each.rating), cell(each.without_forfeits)])
    tables = [[row[:width] for row in rows] for rows in (ranking, rated) if rows[1:]]
    for players, field in dict.fromkeys((each.players, each.field) for each in results.cross_play):
        found = {(s.bot, s.teammate): s.figure for s in results.cross_play if s.players == players}
        bots = list(dict.fromkeys(bot for bot, _ in found))
        rows = ([bot, *(cell(found[bot, other]) for other in bots)] for bot in bots)
        tables.append([[f"cross-play at {players}, against {field}", *bots], *rows])
    return tables, [*fault_lines(results.faults), *usage_lines(results.usage), *results.notes]


def standings_as_text(results: Results) -> str:
    tables, remarks = _standings(results)
    return "\n".join([*(f"{table(each)}\n" for each in tables), *remarks])


def standings_as_html(results: Results) -> str:
    return as_html(*_standings(results))

"""Flags that commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from zombi_env.rules import make_seed

Seed = Annotated[
    int, typer.Option(min=0, callback=make_seed, help="The same seed repeats the run.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]

RULE_FLAGS: dict[str, tuple[type, str]] = {
    "players": (int, "6 to 16 (default 9)."),
    "teams": (str, "Team sizes, such as 4+3+3."),
    "seating": (str, "drawn (default) or fixed."),
    "attic_deck": (str, "reshuffled (default) or drawn_down."),
    "ballots": (str, "sealed (default) or open."),
    "talk": (str, "public (default), none or whispers."),
    "talk_rounds": (int, "1 (default) to 3."),
    "binding": (bool, "Accepted deals restrict ballots."),
    "victory": (str, "plurality (default) or majority."),
    "max_days": (int, "By default, 10 for each player."),
    "applications": (str, "open (default) or sealed."),
    "revote": (str, "Who stands in a re-vote: all (default) or tied."),
    "ledger": (bool, "Seats are shown the ledger (default)."),
}


def with_rule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the parameter `options` by a flag for each rule. It gets those that were given.

    A command may declare a rule's flag itself, to read it in its own way.
    """
    own = dict(inspect.signature(command).parameters)
    del own["options"]
    flags = {
        name: inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind | None, typer.Option(help=text, rich_help_panel="Rules")],
        )
        for name, (kind, text) in RULE_FLAGS.items()
        if name not in own
    }

    @functools.wraps(command)
    def wrapped(**given: Any) -> None:
        options = {name: value for name in flags if (value := given.pop(name)) is not None}
        command(options=options, **given)

    vars(wrapped)["__signature__"] = inspect.Signature([*own.values(), *flags.values()])
    wrapped.__annotations__ = {name: each.annotation for name, each in (own | flags).items()}
    return wrapped

"""Flags that commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from zombi_env.rules import DERIVED_DEFAULTS, Rules, make_seed

Seed = Annotated[
    int,
    typer.Option(
        min=0, callback=make_seed, help="The same seed repeats a run, unless it is timed."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]


def _rule_flag(name: str) -> inspect.Parameter:
    """Build the flag for a field of `Rules`, with the field's docstring as its help."""
    field = Rules.model_fields[name]
    kind: Any = field.annotation if field.annotation in (int, bool) else str
    default = "" if name in DERIVED_DEFAULTS else f" Default: {str(field.default).lower()}."
    flag = typer.Option(help=f"{field.description}{default}", rich_help_panel="Rules")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, flag]
    )


def with_rule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each rule. Those that the user sets arrive as its `options`.

    A command may declare a rule's flag itself, to read it in its own way.
    """
    own = dict(inspect.signature(command).parameters)
    del own["options"]
    flags = {name: _rule_flag(name) for name in Rules.model_fields if name not in own}

    @functools.wraps(command)
    def wrapped(**given: Any) -> None:
        options = {name: value for name in flags if (value := given.pop(name)) is not None}
        command(options=options, **given)

    vars(wrapped)["__signature__"] = inspect.Signature([*own.values(), *flags.values()])
    wrapped.__annotations__ = {name: each.annotation for name, each in (own | flags).items()}
    return wrapped

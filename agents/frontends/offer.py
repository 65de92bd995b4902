"""The bots that an operator offers. A client can name these and nothing else."""

import sys
from collections.abc import Iterable

from zombi_env.agents.bots.shipped import LEVELS, NAMES, SCRIPTS
from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.interface.names import split_label
from zombi_env.agents.loading import load
from zombi_env.agents.table.line_up import training_notes
from zombi_env.errors import BotError, suggest
from zombi_env.game import Game
from zombi_env.rules import Rules
from zombi_env.views.checks import FieldError, require
from zombi_env.views.to_sight import to_sight

MAX_NOTES = 100  # clients choose the rules, and must not be able to fill the log


def _name_and_spec(entry: str) -> tuple[str, str]:
    """Split NAME=BOT. A shipped bot's name stands for both."""
    label, spec = split_label(entry.strip())
    spec = spec.lower() if spec.lower() in NAMES else spec
    if not label and spec not in NAMES:
        load(entry)  # says what is wrong with a misspelt name
        raise BotError(f"give {entry!r:.80} a name for clients to use, as in mine={entry:.80}")
    return label.lower() or spec, spec


def compile_bot(bot: Agent) -> None:
    """Have one of our own kinds of bot answer once. Other code is never called unasked."""
    if bot.pure:
        view = (game := Game(seed=0)).view(game.seat or 0)
        bot.move_probabilities(view, to_sight(view))


class Offer:
    """Loads shipped names and NAME=BOT entries. With none, it offers the levels and the scripts."""

    def __init__(self, entries: Iterable[str] | None, budget: int) -> None:
        self.specs: dict[str, str] = {}  # what `load` takes, by the name that clients use
        self._bots: dict[str, Agent] = {}
        self._notes: set[str] = set()
        self._budget = budget
        entries = [*reversed(LEVELS), *SCRIPTS] if entries is None else entries
        for name, spec in map(_name_and_spec, entries):
            if name in self.specs:
                raise BotError(f"the name {name!r} is offered twice")
            self.specs[name], self._bots[name] = spec, load(spec).with_budget(budget)
        if not self.specs:
            raise BotError("offer at least one bot")
        # The default bot is compiled now. An operator's own are tried, to refuse a bad one early.
        self.compiled = {name for name, spec in self.specs.items() if spec not in NAMES}
        self.compiled.add(next(iter(self.specs)))
        for name in self.compiled:
            compile_bot(self._bots[name])

    def note_unfamiliar(self, name: str, bot: Agent, rules: Rules) -> None:
        """Tell the operator, once, that a bot is playing under rules it was not trained on."""
        for note in training_notes(name, bot, [rules]):
            if note not in self._notes and len(self._notes) < MAX_NOTES:
                self._notes.add(note)
                print(note, file=sys.stderr)

    def is_quick(self, name: str) -> bool:
        """Return whether this bot answers so soon that it need not be given a thread."""
        return name in self.compiled and self._bots[name].pure and self._bots[name].fast

    def choose(self, bot: str | None, budget: int | None, has_events: bool) -> str:
        """Return the name that a request for one move means. Raises FieldError if it may not."""
        name = next(iter(self.specs)) if bot is None else bot.strip().lower()
        if name not in self.specs:
            raise FieldError("bot", f"{bot!r} is not offered. {suggest(name, self.specs)}")
        if self._bots[name].has_memory and not has_events:
            raise FieldError(
                "events", f"{name!r} has a memory, so it needs what its seat has heard"
            )
        require((budget or 0) <= self._budget, "budget", f"is over the limit of {self._budget:,}")
        return name

    def make(self, name: str, seed: int | None, budget: int | None = None) -> Agent:
        """Build the bot anew, so that no request can affect the next."""
        return (self._bots[name].with_budget(budget) if budget else self._bots[name]).seeded(seed)

    def for_the_page(self) -> list[str]:
        """Return the names but for Players', which would be asked each earlier turn again."""
        return [name for name, bot in self._bots.items() if not bot.listens]

    def opponent(self, bot: str, seed: int) -> Agent:
        """Build a saved game's bot: an offered one, or a frozen version of an offered level."""
        if (name := bot.lower()) in self.for_the_page():
            return self.make(name, seed)
        if name in NAMES and name.rpartition("-")[0] in self.specs.values():
            return load(name, seed)
        raise BotError(f"no bot {name!r} is offered. {suggest(name, self.for_the_page())}")

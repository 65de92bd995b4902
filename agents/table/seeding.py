"""Seeding the global random generators, from which many users' bots draw."""

import contextlib
import random
import sys
from collections.abc import Iterable, Iterator

import numpy as np

from zombi_env.agents.interface.agent import derive_seed
from zombi_env.agents.loading import Entrant, find_factory


@contextlib.contextmanager
def seeded_globals(entrants: Iterable[Entrant], *sources: object) -> Iterator[None]:
    """Seed Python's, NumPy's and torch's generators from `sources`, and restore them afterwards.

    The entrants' modules are imported first, since torch is seeded only if something uses it.
    """
    for entrant in entrants:
        find_factory(entrant)
    seed = derive_seed("globals", *sources)
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            in_use = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
            undo.enter_context(torch.random.fork_rng(devices=in_use))
            torch.manual_seed(seed)
        yield

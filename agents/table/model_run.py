"""A command in which language models sit: what it will cost, and its replies for a resume."""

import contextlib
import hashlib
import json
import os
import secrets
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from zombi_env.agents.bots.language.seat_file import REPLIES, RESUMING, RUN, read_seat
from zombi_env.compiled import cache_folder


def announce(requests: Counter[str]) -> None:
    for spec, count in requests.items():
        print(f"{spec}: about {int(float(f'{count:.2g}')):,} requests.", file=sys.stderr)


@contextlib.contextmanager
def model_run(requests: Counter[str], plan: object) -> Iterator[None]:
    """Replies are kept until the command ends well, so the same `plan` never pays twice."""
    if not requests:
        yield
        return
    digests = [read_seat(spec).digest for spec in requests]
    name = hashlib.sha256(json.dumps([plan, digests]).encode()).hexdigest()[:16]
    path = (cache_folder() or Path()) / f"replies-{name}.sqlite"
    announce(requests)
    if path.exists():
        print("Resuming: replies that were kept are not asked for again.", file=sys.stderr)
    # In the environment, where worker processes find them too.
    os.environ.update({REPLIES: str(path), RESUMING: str(int(path.exists()))})
    os.environ[RUN] = secrets.token_hex(8)
    try:
        yield
    finally:
        for variable in (REPLIES, RESUMING, RUN):
            del os.environ[variable]
    path.unlink(missing_ok=True)

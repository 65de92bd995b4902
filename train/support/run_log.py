"""What a run shows as it goes: a progress bar, and TensorBoard's event files."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.progress import Progress
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from zombi_env.errors import printable
from zombi_env.eval.notebook import progress_console


class RunLog:
    """A bar, and a new event file that purges what older ones in `folder` hold after `step`.

    TensorBoard's own writer is not used: it has a thread, whose errors print as tracebacks.
    """

    def __init__(self, folder: Path, step: int) -> None:
        folder.mkdir(exist_ok=True)
        path = folder / f"events.out.tfevents.{time.time_ns()}"
        self._records = RecordWriter(path.open("wb", buffering=0))
        self._append_event(file_version="brain.Event:2")
        self._append_event(step=step + 1, session_log=SessionLog(status=SessionLog.START))
        self._progress = Progress(console=progress_console())
        self._bar = self._progress.add_task("training", total=1)
        self._progress.start()

    def add(self, step: int, figures: Mapping[str, float]) -> None:
        """Write these figures, by tag, for TensorBoard."""
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in figures.items()]
        self._append_event(step=step, summary=Summary(value=values))

    def advance(self, share: float, label: str) -> None:
        """Move the bar to this share of the budget."""
        tenths = int(self._progress.tasks[0].completed * 10), int(share * 10)
        if not self._progress.console.is_terminal and tenths[0] < tenths[1] < 10:
            self.say(f"{share:.0%} of the budget, {label}")
        self._progress.update(self._bar, completed=share, description=label)

    def say(self, line: str) -> None:
        """Print a line above the bar."""
        self._progress.console.print(printable(line), markup=False, highlight=False, soft_wrap=True)

    def close(self) -> None:
        self._progress.stop()
        self._records.close()

    def _append_event(self, **fields: Any) -> None:
        self._records.write(Event(wall_time=time.time(), **fields).SerializeToString())

"""Training. Nothing outside this package imports torch."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zombi_env.train.training import Run, train

__all__ = ["Run", "train"]


def __getattr__(name: str) -> Any:
    """Import the trainer on first use, since `zombi bench` must start without torch."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.training:{name}")

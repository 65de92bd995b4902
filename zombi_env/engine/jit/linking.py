"""Rules are only ever linked into entries, so they need no machine code of their own.

Numba would optimise and assemble each one with all its callees, which takes most of its time.
"""

from typing import Any

from numba.core import compiler


class _NoEngine:
    """The code generator, less the one call that would ask for a rule's machine code."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, *_: object) -> None:
        pass

    def _add_module(self, *_: object) -> None:
        pass


class LinkOnly(compiler.Compiler):  # type: ignore[misc]
    """It stands on parts that are private to Numba. Without them it is the usual pipeline."""

    def compile_extra(self, function: Any) -> Any:
        library = self.state.targetctx.codegen().create_library(function.__qualname__)
        steps = (
            "_optimize_functions",
            "_optimize_final_module",
            "_finalize_specific",
            "get_pointer_to_function",
        )
        if all(hasattr(library, name) for name in (*steps, "_codegen")):
            vars(library).update(
                dict.fromkeys(steps, lambda *_: 0), _codegen=_NoEngine(library._codegen)
            )
            self.state.library = library
        return super().compile_extra(function)

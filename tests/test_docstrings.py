import importlib
import inspect

import pytest

import zombi_env

PACKAGES = ["", ".agents", ".eval", ".text", ".story", ".picture"]
MODULES = [".agents.search", ".agents.seat", ".train.vec_env"]


def public():
    for path in PACKAGES + MODULES:
        module = importlib.import_module(f"zombi_env{path}")
        yield from (getattr(module, name) for name in module.__all__)
    yield importlib.import_module("zombi_env.agents.remote").Remote
    yield from (type(make()) for make in (zombi_env.env, zombi_env.parallel_env))


@pytest.mark.parametrize("thing", list(public()), ids=lambda thing: thing.__name__)
def test_each_public_function_class_and_method_has_a_docstring(thing):
    assert thing.__doc__
    ours = [c for c in getattr(thing, "__mro__", ()) if c.__module__.startswith("zombi_env")]
    for name in {name for cls in ours for name in vars(cls) if name[0] != "_"}:
        member = inspect.getattr_static(thing, name)
        if hasattr(member, "__get__") and not name.startswith("model_"):
            assert member.__doc__, name

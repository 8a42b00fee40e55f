"""Lets a submission check have its say on each formula and query that a definition compiles.

A refusal then comes out of the kind's own check, with its place in the definition and in the text.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from workbench.engine.expressions import Formula
from workbench.engine.plan import Sql

Vet = Callable[[Formula | Sql], None]

_vet: ContextVar[Vet | None] = ContextVar("vet", default=None)


@contextmanager
def vetted_by(vet: Vet) -> Iterator[None]:
    token = _vet.set(vet)
    try:
        yield
    finally:
        _vet.reset(token)


def vet(compiled: Formula | Sql) -> None:
    if current := _vet.get():
        current(compiled)

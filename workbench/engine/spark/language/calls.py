"""A call of a function, as its rewrite sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlglot import exp

from workbench.engine.spark.dialect import fill
from workbench.engine.spark.language.casts import implicitly
from workbench.engine.spark.language.terms import Term, Unsupported, type_for
from workbench.engine.types import Type
from workbench.engine.words import gettext

if TYPE_CHECKING:
    from workbench.engine.spark.language.expressions import Translator


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Sequence[exp.Expr]
    node: exp.Expr
    translator: "Translator"

    @property
    def type(self) -> Type:
        """The result's. The rewrite's tree is cast to it."""
        return type_for(self.translator.type_of(self.node))

    def takes(self, least: int, most: int | None = None) -> int:
        if not least <= len(self.arguments) <= (most or least):
            raise self.unsupported(gettext("“{name}” with these arguments"))
        return len(self.arguments)

    def term(self, at: int) -> Term:
        return self.translator.term(self.arguments[at])

    def terms(self) -> list[Term]:
        return list(map(self.translator.term, self.arguments))

    def as_type(self, at: int, type: Type) -> exp.Expr:
        if (tree := implicitly(self.term(at), type)) is None:
            raise self.unsupported(gettext("“{name}” on a value of the type {type}"), type=self.term(at).type)
        return tree

    def text(self, at: int) -> str:
        if (constant := self.term(at).constant) is None:
            raise self.unsupported(
                gettext("“{name}” with an argument {place} that is not a constant"), place=at + 1
            )
        return constant

    def number(self, at: int) -> int:
        node = self.arguments[at].unnest()
        node = node.this if isinstance(node, exp.Cast) and node.is_type("int") else node
        if not node.is_int:
            raise self.unsupported(
                gettext("“{name}” with an argument {place} that is not a constant"), place=at + 1
            )
        return int(node.to_py())

    def unsupported(self, subject: str, advice: str = "", **values: object) -> Unsupported:
        """In `subject`, {name} is the function's."""
        return Unsupported(subject, advice, name=self.name, **values)


Rewrite = Callable[[Call], exp.Expr]


def plain(template: str, *types: Type) -> Rewrite:
    """In the template, the arguments are a, b and c."""

    def rewrite(call: Call) -> exp.Expr:
        call.takes(len(types))
        return fill(template, **{"abcdef"[at]: call.as_type(at, type) for at, type in enumerate(types)})

    return rewrite

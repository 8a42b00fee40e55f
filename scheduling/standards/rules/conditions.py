from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from sqlglot import exp

from scheduling.standards.predicates import COMPARISONS
from scheduling.standards.scans import Scan
from scheduling.standards.standard import Breach, Level, standard
from workbench.engine.macros import MACRO


@standard(
    _("No condition that decides nothing"),
    Level.WARNING,
    why=_("A field compared with itself, x = 1 AND x = 2, or x <> 1 OR x <> 2 is a slip of the pen."),
    mend=_("Check the names and the operators. IN and NOT IN test a field against several values."),
)
def futile_condition(scan: Scan) -> Iterator[Breach]:
    for test in scan.all(*COMPARISONS):
        if isinstance(test.this, exp.Column) and _key(test.this) == _key(test.expression):
            yield (
                gettext("{quote} compares a field with itself.").format(quote=scan.quote(test)),
                scan.span(test),
            )
    for chain in scan.all(exp.And, exp.Or):
        if type(chain.parent) is not type(chain):
            yield from _clashes(scan, chain)


def _clashes(scan: Scan, chain: exp.Connector) -> Iterator[Breach]:
    operator, outcome = (
        (exp.EQ, gettext("{earlier} with {test} lets no row pass."))
        if isinstance(chain, exp.And)
        else (exp.NEQ, gettext("{earlier} with {test} lets every value pass."))
    )
    first: dict[tuple[str, ...] | None, exp.Expr] = {}
    for test in chain.flatten():
        if type(test) is operator and (key := _key(test.this)) and _is_fixed(test.expression):
            earlier = first.setdefault(key, test)
            if earlier.expression.name != test.expression.name:
                yield outcome.format(earlier=scan.quote(earlier), test=scan.quote(test)), scan.span(test)


def _key(node: exp.Expr) -> tuple[str, ...] | None:
    return tuple(part.name.lower() for part in node.parts) if isinstance(node, exp.Column) else None


def _is_fixed(node: exp.Expr) -> bool:
    return isinstance(node, exp.Literal) and not MACRO.search(node.name)


@standard(
    _("Brackets where AND and OR are mixed"),
    Level.WARNING,
    why=_("AND binds more tightly than OR, so in a AND b OR c, whatever meets c passes without a."),
    mend=_("Put brackets around the tests that belong together."),
)
def mixed_and_or(scan: Scan) -> Iterator[Breach]:
    for chain in scan.all(exp.Or):
        if not isinstance(chain.parent, exp.Or):
            parts = list(chain.flatten(unnest=False))
            if any(isinstance(part, exp.And) for part in parts):
                yield gettext("AND and OR are mixed without brackets."), scan.keyword("OR", before=parts[1])

"""The rewrites that make DuckDB follow our rules for values. Each takes a node whose parts are done."""

from sqlglot import exp

from workbench.engine.language.inference import Types
from workbench.engine.language.passes.break_ties import break_ties
from workbench.engine.language.passes.check_comparisons import check_comparisons
from workbench.engine.language.passes.fit_arguments import fit_arguments
from workbench.engine.language.passes.guard_division import guard_division
from workbench.engine.language.passes.keep_dates import keep_dates
from workbench.engine.language.passes.order_aggregates import order_aggregates
from workbench.engine.language.passes.order_windows import order_windows
from workbench.engine.language.passes.round_casts import round_casts
from workbench.engine.language.passes.widen_arithmetic import widen_arithmetic
from workbench.engine.language.passes.widen_medians import widen_medians
from workbench.engine.language.passes.widen_types import widen_types

PASSES = (
    widen_types,
    round_casts,
    guard_division,
    widen_arithmetic,
    widen_medians,
    fit_arguments,
    check_comparisons,
    order_aggregates,
    order_windows,
    break_ties,
    keep_dates,
)

# A name's type is known only once the clause that defines it is rewritten.
_DEFINING = ("with_", "from_", "this", "joins", "expressions")


def rewrite(node: exp.Expr, types: Types) -> None:
    for part in sorted(node.iter_expressions(), key=_turn):
        rewrite(part, types)
    for change in PASSES:
        change(node, types)
    types.settle(node)


def _turn(part: exp.Expr) -> int:
    return _DEFINING.index(part.arg_key) if part.arg_key in _DEFINING else len(_DEFINING)

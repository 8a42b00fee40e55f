"""A median is a float, as a mean is. DuckDB would cut one that lies between two decimals to their places."""

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.wrapping import cast_to


def widen_medians(node: exp.Expr, types: Types) -> None:
    if called(node) in ("median", "quantile_cont") and node.expressions:
        value = node.expressions[0]
        value = value.expressions[0] if isinstance(value, exp.Distinct) else value
    elif isinstance(node, exp.WithinGroup) and isinstance(node.this, exp.PercentileCont):
        value = node.expression.expressions[0].this
    else:
        return
    if types.of(value).startswith("DECIMAL"):
        cast_to(value, "DOUBLE")

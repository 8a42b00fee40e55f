"""Whether Spark can compute a formula or a query, which takes no cluster to tell."""

from sqlglot import exp

from workbench.engine.expressions import Formula
from workbench.engine.language.ducktypes import duck_name
from workbench.engine.plan import Sql, sql_table
from workbench.engine.spark.language.formulas import translate
from workbench.engine.spark.language.names import Rows
from workbench.engine.spark.language.queries import Queries


def refuse_unsupported(compiled: Formula | Sql) -> None:
    """Raises `Invalid`, with the place in the user's text."""
    if isinstance(compiled, Formula):
        translate(compiled, [exp.column(f"a{at}") for at in range(len(compiled.operands))], compiled.tree)
        return
    inputs = {}
    for at, input in enumerate(compiled.inputs):
        names = [f"a{place}" for place in range(len(input.columns))]
        inputs[sql_table(at)] = Rows(exp.Select(), names, [duck_name(each.type) for each in input.columns])
    Queries(inputs).rows(compiled.tree.copy())

"""What is refused in a project that runs on Spark. tests/on_spark holds the rest to DuckDB's results."""

import re

import pytest

from tests.engine.language.support import MACROS
from tests.engine.spark import cases
from workbench.engine.errors import Invalid
from workbench.engine.language.formulas import compile_formula
from workbench.engine.language.queries import compile_query
from workbench.engine.language.vetting import vetted_by
from workbench.engine.relation import Relation
from workbench.engine.spark.language.aggregates import AGGREGATES, WINDOW_FUNCTIONS
from workbench.engine.spark.language.expressions import REWRITES
from workbench.engine.spark.support import refuse_unsupported
from workbench.engine.types import Field

X, Y = (Relation.scan([Field(*each) for each in types.items()]) for types in (cases.TYPES, cases.OTHER))


@pytest.mark.parametrize(("text", "named"), (cases.REFUSED | cases.REFUSED_QUERIES).items())
def test_what_could_differ_is_refused_by_name(text, named):
    def compiled():
        if text in cases.REFUSED:
            return compile_formula(text, X, MACROS)
        return compile_query(text, {"x": X, "y": Y}, MACROS)

    compiled()
    with vetted_by(refuse_unsupported), pytest.raises(Invalid) as refused:
        compiled()
    subject, found, _ = refused.value.findings[0].message.partition(
        " cannot be used in a project that runs on"
    )
    assert found
    assert named in subject


def test_every_function_that_is_allowed_has_a_case():
    used = set(re.findall(r"\w+", " ".join([*cases.FORMULAS, *cases.QUERIES]).lower()))
    allowed = {name for name in (*REWRITES, *AGGREGATES, *WINDOW_FUNCTIONS) if name.isidentifier()}
    assert allowed - used == {"negation"}

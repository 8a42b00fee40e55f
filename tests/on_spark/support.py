from functools import wraps

import pytest

from tests.engine.support import nulls_last
from workbench.engine.errors import Invalid, UserError
from workbench.engine.execution import rows


def again(test):
    """A test of the local engines, with the fixtures of this folder: a bound project, and Spark as engine."""

    @wraps(test)
    def on_spark(**fixtures):
        test(**fixtures)

    on_spark.pytestmark = [mark for mark in getattr(test, "pytestmark", ()) if mark.args[:1] != ("engine",)]
    return on_spark


def outcome(plan, budget=None):
    try:
        return rows(plan, budget=budget)
    except Invalid:
        raise
    except UserError as error:
        assert "Spark failed" not in str(error), error  # noqa: PT017 - either outcome is wanted
        return "fails"


def assert_alike(plan, spark, ordered=True):
    expected, found = rows(plan), rows(plan, budget=spark)
    if not ordered:
        expected, found = sorted(expected, key=nulls_last), sorted(found, key=nulls_last)
    assert len(found) == len(expected), (len(found), len(expected))
    differing = [
        (ours, theirs)
        for ours, theirs in zip(found, expected, strict=True)
        if ours != tuple(map(near, theirs))
    ]
    assert not differing, differing[:5]


def near(value):
    return pytest.approx(value, rel=1e-12, abs=0) if type(value) is float else value

import pytest

from tests.engine.support import on_both_engines
from tests.etl.support import Data, apply, column, remarks_of
from workbench.engine.errors import UserError


def joined(folder, left, right, engine, how="left"):
    inputs = column("integer", *left), column("integer", *right)
    return remarks_of(apply(folder, "join", {"how": how, "keys": [["x", "x"]]}, *inputs).table, engine)


@on_both_engines
def test_a_join_counts_the_matched_and_unmatched_rows_of_each_side(engine, tmp_path):
    assert [remark.text for remark in joined(tmp_path, [1, 1, 2, None, None], [1, 3, None], engine)] == [
        "Left: 2 rows matched, 3 unmatched.",
        "Right: 1 row matched, 2 unmatched.",
    ]


@on_both_engines
def test_a_join_warns_of_multiplied_rows_without_making_them(engine, tmp_path):
    warning = joined(tmp_path, [1] * 100_000, [1] * 100_000, engine)[-1]
    assert warning.is_warning
    assert "100,000 matched left rows became 10,000,000,000" in warning.text


@on_both_engines
def test_a_semi_join_multiplies_nothing(engine, tmp_path):
    assert not any(remark.is_warning for remark in joined(tmp_path, [1], [1, 1], engine, "semi"))


@on_both_engines
@pytest.mark.parametrize(("stray", "named"), [("z", "The value “z” of x has no column"), (None, "x is NULL")])
def test_a_pivot_fails_on_a_value_that_has_no_column(stray, named, engine, tmp_path):
    settings = {"across": "x", "columns": ["a"], "function": "count"}
    with pytest.raises(UserError, match=named):
        remarks_of(apply(tmp_path, "pivot", settings, column("text", "a", stray, "b")).table, engine)


def test_a_union_says_which_fields_an_input_lacks(tmp_path):
    [remark] = remarks_of(apply(tmp_path, "union", {}, Data("x text, y text"), Data("X text")).table)
    assert remark.text == "NULL in the rows of b, which has no such field: y."

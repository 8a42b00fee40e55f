import pytest

from tests.engine.language.support import MACROS, computed
from tests.engine.support import on_both_engines, stored_values
from workbench.engine.execution import rows
from workbench.engine.language.functions import FUNCTIONS
from workbench.engine.language.queries import compile_query
from workbench.engine.types import INTEGER
from workbench.engine.values import value_text


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    return stored_values(tmp_path_factory.mktemp("numbers"), INTEGER, [1, 2, 2, 7])


@on_both_engines
@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.name)
def test_an_example_gives_its_stated_result(numbers, engine, function):
    text, stated = function.example.split(" → ")
    if function.aggregate:
        [(value,)] = rows(
            compile_query(f"SELECT {text} FROM t", {"t": numbers}, MACROS).relation.plan, engine
        )
    else:
        _, value = computed(text, numbers, engine)
    assert function.name in text
    assert ("NULL" if value is None else value_text(value)) == stated

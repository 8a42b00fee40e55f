import pytest

from workbench.engine.errors import UserError
from workbench.engine.types import Type, decimal


@pytest.mark.parametrize(
    "name", ["integer", "decimal(38,2)", "float", "text", "boolean", "date", "timestamp"]
)
def test_a_type_reads_back_from_its_name(name):
    assert str(Type.parse(name)) == name


def test_case_and_spaces_are_free():
    assert Type.parse(" DECIMAL (10, 2) ") == decimal(10, 2)


@pytest.mark.parametrize("name", ["", "varchar", "decimal", "decimal(0,0)", "decimal(39,0)", "decimal(2,3)"])
def test_anything_else_is_refused(name):
    with pytest.raises(UserError, match="is not a type"):
        Type.parse(name)

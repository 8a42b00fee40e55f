import pytest

from scheduling import deleting
from tests.catalog.tables import PAIR, Table
from tests.workshop import DAY
from workbench.catalog import writing
from workbench.catalog.bin import entries
from workbench.catalog.models import Write
from workbench.engine.errors import UserError


def numbers(versions):
    return [version.number for version in versions]


def test_a_registered_table_is_empty_and_holds_its_code_until_it_is_deleted(shop):
    table = Table.register(shop)
    assert (table.rows, table.dataset.fields, table.version.cause) == ([], PAIR, "Registered")
    with pytest.raises(UserError, match="is taken"):
        Table.register(shop)
    table.write([(1, "a")])
    deleting.delete_table(shop.user, table.dataset)
    entries.purge(entries.listed().get())
    assert not Write.objects.exists()
    with pytest.raises(UserError, match="no field “other”"):
        Table.register(shop, key=["other"])


@pytest.mark.parametrize(
    ("text", "mode", "cause"),
    [
        ("id,value\n2,b\n1,c\n", "append", "id = “1” is already in the table"),
        ("id,value\n1.0,b\n2.5,c\n", "append", "id = “1.0+” is already in the table"),
        ("id,value\n2,b\n3,b\n3,c\n", "append", "id = “3” is in more than one"),
        ("id,value\n2,b\n2,c\n", "replace", "id = “2” is in more than one"),
        ("id,value\n2,b\n,c\n", "replace", "“id” .* NULL in 1 new row"),
        ("other,value\n2,b\n", "replace", "“id” is missing"),
    ],
)
def test_a_load_that_would_break_the_key_is_refused(shop, text, mode, cause):
    table = Table.register(shop, key=["id"])
    table.write([(1, "a")])
    with pytest.raises(UserError, match=cause):
        shop.load(text, "history", mode)
    assert table.rows == [(1, "a")]


def test_a_rerun_finds_its_rows_after_a_load_has_widened_them(shop):
    table = Table.register(shop, partition_by=["value"])
    table.write([(1, "z")], 1)
    table.write([(2, "a")], 2)
    table = Table(shop, shop.load("id,value\n0.5,b\n", "history", "append"))
    table.write([], 1)
    assert table.rows == [(2, "a"), (0.5, "b")]


def test_a_restore_undoes_later_writes_and_another_brings_them_back(shop):
    table = Table.register(shop)
    versions = table.dataset.versions.order_by("number")
    for day in (1, 2, 3):
        table.write([(day, "a")], day)
    assert writing.version_before(versions[0]) is None
    before = writing.version_before(versions.get(number=3))
    assert numbers(writing.dropped_by(before)) == [3, 4]
    assert table.restore(2).write == before.write
    table.write([(4, "a")], 4)
    assert numbers(versions.filter(undone=True)) == [3, 4]
    assert numbers(writing.dropped_by(versions.get(number=3))) == [6]
    table.restore(3)
    assert numbers(versions.filter(undone=True)) == [4, 5, 6]
    assert numbers(writing.dropped_by(versions.get(number=5))) == [3]
    table.restore(6)
    assert numbers(versions.filter(undone=True)) == [3, 4, 7]


def test_a_restore_undoes_only_versions_of_its_own_date(shop):
    first = shop.build().written.get()
    other, second = (shop.run(day=day).written.get() for day in (DAY.replace(day=11), DAY))
    assert (writing.dropped_by(first), writing.version_before(other)) == ([second], None)
    writing.restore(shop.user, first)
    assert list(first.dataset.versions.filter(undone=True)) == [second]

from datetime import date

import pytest

from workbench.catalog import writing
from workbench.engine.errors import UserError
from workbench.engine.reading.options import Ambiguous
from workbench.engine.targets import Counts


def rehearsed(load):
    with load.open() as reading:
        return load.rehearse(reading)


def test_an_upsert_replaces_by_key_and_the_last_row_wins(shop, storage):
    shop.load("id,v\n1,a\n3,z\n")
    load = shop.loading("V,ID\nb,1\nc,1\nd,2\ne,2\n", mode="upsert", match=["Id"])
    assert rehearsed(load).counts == Counts(replaced=1, added=1, repeated=2)
    assert (shop.rows("orders"), len(list(storage.iterdir()))) == ([(1, "a"), (3, "z")], 1)
    load.run()
    assert sorted(shop.rows("orders")) == [(1, "c"), (2, "e"), (3, "z")]


@pytest.mark.parametrize(("match", "message"), [([], "--by"), (["no"], "no field “no”"), (["id"], "NULL")])
def test_an_upsert_needs_a_key_in_every_row(shop, match, message):
    shop.load("id,v\n1,a\n")
    with pytest.raises(UserError, match=message):
        shop.load("id,v\n,b\n", mode="upsert", match=match)


def test_only_the_partitions_that_the_file_has_are_replaced(shop):
    shop.load("day,n\n2024-03-01,1\n2024-03-02,2\n2024-03-02,3\n,4\n", partition_by=["day"])
    load = shop.loading("day,n\n2024-03-02,5\n2024-03-03,6\n", mode="partitions")
    assert rehearsed(load).removed == [(date(2024, 3, 2), 2), (date(2024, 3, 2), 3)]
    assert load.run().report == ["2 rows added, 0 replaced, 2 removed."]
    assert sorted(n for _, n in shop.rows("orders")) == [1, 4, 5, 6]


def test_a_timestamp_stands_for_its_whole_day(shop):
    shop.load("at,n\n2024-03-01 23:59:59.5,1\n2024-03-02 00:00:00,2\n2024-03-03 23:00:00,3\n,4\n")
    shop.load("at,n\n2024-03-01 08:00:00,5\n2024-03-03 08:00:00,6\n,7\n", mode="partitions", match=["at"])
    assert [n for _, n in shop.rows("orders")] == [2, 5, 6, 7]


def test_the_same_file_is_asked_about_until_a_restore_or_a_replacement_takes_it_back(shop):
    first = shop.loading("n\n1\n").run()
    second = shop.loading("n\n2\n", mode="append").run()
    for text in ("n\n1\n", "n\n2\n"):
        with pytest.raises(Ambiguous, match=r"already loaded.*--again"):
            shop.load(text, mode="append", again=False)
    writing.restore(shop.user, first)
    shop.load("n\n2\n", mode="append", again=False)
    shop.load("n\n2\n", mode="append", again=True)
    assert shop.rows("orders") == [(1,), (2,), (2,)]
    shop.load("n\n3\n")
    shop.load("n\n2\n", mode="append", again=False)
    writing.restore(shop.user, second)
    with pytest.raises(Ambiguous):
        shop.load("n\n1\n", mode="append", again=False)
    shop.dataset("orders").delete()

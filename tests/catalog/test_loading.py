from dataclasses import replace
from decimal import Decimal

import pytest

from tests.workshop import activity
from workbench.catalog import datasets, writing
from workbench.catalog.loading import Load
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import Project


def test_a_replace_makes_a_version_and_a_restore_brings_back_rows_fields_and_comments(shop):
    table = shop.load("id,amt\n007,5\n7,6\n")
    datasets.annotate(shop.user, table, table.fields[1], datasets.Note("In euros"))
    shop.load("other\nx\n")
    assert shop.rows("orders") == [("x",)]
    assert writing.restore(shop.user, table.versions.get(number=1)).number == 3
    assert shop.rows("orders") == [("007", 5), ("7", 6)]
    assert [(h.name, h.comment) for h in datasets.headings(shop.dataset("orders"))] == [
        ("id", ""),
        ("amt", "In euros"),
    ]


def test_an_append_matches_columns_by_name_and_shares_the_old_files(shop):
    table = shop.load("id,amt\n007,5\n")
    shop.load("AMT,ID\n6,7\n", mode="append")
    assert shop.rows("orders") == [("007", 5), ("7", 6)]
    assert table.files.count() == 2


def test_an_append_widens_a_number_and_leaves_the_old_version_as_it_was(shop):
    table = shop.load("amt\n5\n")
    shop.load("amt\n2.45\n", mode="append")
    assert shop.rows("orders") == [(Decimal("5.00"),), (Decimal("2.45"),)]
    writing.restore(shop.user, table.versions.get(number=1))
    assert [type(value) for (value,) in shop.rows("orders")] == [int]


@pytest.mark.parametrize(
    ("text", "order", "cause"),
    [
        ("id,amt\n1,2\n3,4,5\n6,7\n", {}, "[Ll]ine 3"),
        ("id,amt\n1,many\n", {"mode": "append"}, "many"),
        ("id,price\n1,2\n", {"mode": "append"}, "price"),
        ("id,amt\n1,2\n", {"partition_by": ["day"]}, "no field “day”"),
        ("id,amt\n1,2\n", {"mode": "new"}, "is taken"),
    ],
)
def test_a_failed_load_names_its_cause_and_changes_nothing(shop, storage, text, order, cause):
    shop.load("id,amt\n1,5\n")
    files = set(storage.iterdir())
    with pytest.raises(UserError, match=cause):
        shop.load(text, **order)
    assert (shop.rows("orders"), set(storage.iterdir())) == ([(1, 5)], files)


def test_a_load_refused_at_its_commit_leaves_no_project_and_no_file(shop, storage):
    def refuse(version):
        raise UserError("Too late.")

    with pytest.raises(UserError, match="Too late"):
        replace(shop.loading(), project_code="fresh").run(on_commit=refuse)
    assert not Project.objects.filter(code="fresh").exists()
    assert list(storage.iterdir()) == []


def test_two_appends_at_once_keep_each_others_rows(shop, storage, monkeypatch):
    table = shop.load("n\n1\n")
    write = Load._land

    def overtaken_once(self, *arguments):
        content = write(self, *arguments)
        monkeypatch.setattr(Load, "_land", write)
        shop.load("n\n2\n", mode="append")
        return content

    monkeypatch.setattr(Load, "_land", overtaken_once)
    shop.load("n\n3\n", mode="append")
    assert shop.rows("orders") == [(1,), (2,), (3,)]
    assert len(list(storage.iterdir())) == table.files.count() == 3


def test_partition_fields_outlast_a_replace_and_an_append(shop):
    shop.load("day,n\n2,1\n1,2\n", partition_by=["day"])
    shop.load("day,n\n4,1\n3,2\n")
    assert shop.load("day,n\n5,1\n", mode="append").partition_by == ["day"]
    assert shop.rows("orders") == [(3, 2), (4, 1), (5, 1)]


def test_a_file_cannot_take_a_jobs_code_or_overwrite_its_results(shop):
    shop.load()
    shop.publish(activity())
    with pytest.raises(UserError, match="taken by the offline dataset activity"):
        shop.load(code="activity")


def test_a_visitor_loads_only_where_granted(shop, visitor):
    table = shop.load()
    for code in ("orders", "new"):
        with pytest.raises(access.Forbidden):
            shop.by(visitor).load(code=code)
    access.grant(shop.user, table, visitor, access.Action.WRITE)
    shop.by(visitor).load("n\n1\n")
    assert shop.rows("orders") == [(1,)]

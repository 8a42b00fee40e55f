import io
from datetime import timedelta

import pyarrow.parquet as pq
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from scheduling import deleting, undeleting
from scheduling.committing import Commit
from scheduling.environments.twins import add_development
from tests.catalog.checks.ruling import add_rule
from tests.tags.serving.conftest import call  # noqa: F401 - a fixture
from tests.workshop import DAY, activity, audience, canvas, tag, workflow
from workbench.catalog import files, long_exports, reading, tasks, uploads
from workbench.catalog.erasing.models import Erasure
from workbench.catalog.models import BinEntry
from workbench.catalog.orders import LoadOrder
from workbench.engine import store
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import UserError
from workbench.keeping import verifying
from workbench.keeping.erasure import orders, work
from workbench.projects import access
from workbench.projects.limits import Limits

GONE = 987654321
ORDERS = f"""customer,day,amount,region
1,2024-03-09,7,east
{GONE},2024-03-09,8,west
{GONE},2024-03-10,11,west
1,2024-03-10,5,east
"""


@pytest.fixture(autouse=True)
def scratch(settings, tmp_path_factory):
    """What other tests leave there would be reported."""
    settings.SCRATCH_ROOT = tmp_path_factory.mktemp("scratch")


def mark(shop, code, name="customer"):
    table = shop.dataset(code)
    orders.mark(shop.user, table, next(each for each in table.fields if each.name == name), "customer")


@pytest.fixture
def erase(shop, administrator):
    def erase(id=GONE):
        erasure = orders.request(administrator, shop.project, "customer", id and str(id))
        work.carry_out(erasure.pk)
        erasure.refresh_from_db()
        assert erasure.state == "done", erasure.error
        return erasure

    return erase


def test_nothing_in_the_database_or_on_the_disk_has_the_id_afterwards(
    shop,
    erase,
    everything,
    storage,
    settings,
    call,  # noqa: F811
):
    shop.load(ORDERS)
    add_rule(shop, "orders", "allowed_values", field="region", values=["east"], action="warn")
    for code in ("orders", "old"):
        shop.load(ORDERS, code)
        mark(shop, code)
    deleting.delete_table(shop.user, shop.dataset("old"))
    shop.publish(
        {"kind": "sql", "code": "bad", "sql": "SELECT customer::TEXT::DATE FROM orders WHERE amount = 8"}
    )
    shop.load(f"customer\n{GONE}\n", "picked")
    mark(shop, "picked")
    listed = {"kind": "tag", "code": "listed", "method": "list", "source": "picked", "value": True}
    for each in (
        activity(),
        tag(),
        audience(),
        listed | {"entity": {"type": "customer", "field": "customer"}},
    ):
        shop.publish(each)
    shop.run(day=DAY - timedelta(2))
    assert str(GONE) in str(list(shop.run("listed", DAY - timedelta(2)).log.all()))
    ran = [shop.run(code) for code in ("activity", "buyers", "bad")]
    add_development(shop.user, shop.project, with_rows=True)
    snapshot = reading.read(shop.user, shop.dataset("orders"))
    tasks.work_on_export(str(long_exports.request_export(shop.user, snapshot, "csv", False).pk))
    waiting = uploads.receive(
        shop.user, shop.project, SimpleUploadedFile("a.csv", ORDERS.encode()), LoadOrder()
    )
    tasks.work_on_upload(str(waiting.pk))
    (settings.PARTIALS_ROOT / "day").touch()
    ask = call()
    assert str(GONE) in ran[2].error
    assert ask("audiences/buyers/members")[1]["total"] == 2

    erasure = erase()

    assert [label for label, rows in everything().items() if str(GONE) in str(rows)] == []
    assert [path for path in storage.iterdir() if str(GONE) in str(pq.read_table(path).to_pylist())] == []
    assert [*settings.UPLOAD_ROOT.iterdir(), *settings.PARTIALS_ROOT.glob("*")] == []
    assert {each["name"]: (each["rows"], each["versions"]) for each in erasure.changed.values()} == {
        "shop.orders": (4, 2),
        "shop.old": (2, 1),
        "shop.activity": (1, 1),
        "shop.buyers": (1, 1),
        "shop.picked": (1, 1),
        "shop.listed": (1, 1),
        "shop_dev.orders": (2, 1),
        "shop_dev.picked": (1, 1),
    }
    assert erasure.traces == {"samples": 2, "quotes": 4, "exports": 1, "uploads": 1}
    assert ask("audiences/buyers/members")[1]["total"] == 1
    assert shop.rows("spend") == [(1, 12)]
    assert verifying.verify().faults == []
    undeleting.restore(shop.user, BinEntry.objects.get())
    assert [row[0] for row in shop.rows("old")] == [1, 1]


def test_later_loads_and_runs_leave_it_out_until_it_is_lifted(shop, erase, administrator, settings):
    shop.load(ORDERS, "unmarked")
    shop.load(ORDERS)
    mark(shop, "orders")
    shop.publish(activity(source="unmarked"))
    elsewhere = shop.elsewhere(shop.user, "other")
    elsewhere.load(ORDERS)
    mark(elsewhere, "orders")
    erasure = erase()

    appended = shop.loading(ORDERS, mode="append").run()
    assert (appended.rows, appended.report[-1]) == (4, "Left out 2 rows of entities that were erased.")
    shop.load(f"customer\n{GONE}\n0{GONE}\nx\n")
    assert shop.rows("orders") == [(f"0{GONE}",), ("x",)]
    shop.load(f"customer\n{GONE}.00\n1.25\n")
    assert shop.rows("orders") == [(1.25,)]
    assert "Left out 1 row of entities" in str(list(shop.run().log.all()))
    assert (shop.rows("activity"), len(elsewhere.rows("orders"))) == ([(1, 12)], 4)

    settings.SECRET_KEY = "another"
    with pytest.raises(UserError, match="erased under another secret key"):
        shop.load(ORDERS)
    orders.lift(administrator, erasure)
    assert shop.loading(ORDERS).run().rows == 4


def test_a_run_under_way_neither_brings_it_back_nor_loses_its_files(shop, erase, monkeypatch, storage):
    shop.load(ORDERS)
    shop.publish(canvas())
    shop.publish(workflow())
    shop.run("nightly", DAY - timedelta(1))
    mark(shop, "history")
    prepare, erasures = Commit.__init__, []

    def erase_before_the_commit(*arguments):
        prepare(*arguments)
        erasures.append(erase())

    monkeypatch.setattr(Commit, "__init__", erase_before_the_commit)
    assert shop.run("nightly").state == "succeeded"
    monkeypatch.setattr(Commit, "__init__", prepare)
    assert [(row[0], row[2]) for row in shop.rows("history")] == [(1, 7), (1, 5)]

    [replaced] = (storage / name for name in erasures[0].leftovers)
    with files.lease("A backup"):
        work.sweep(timezone.now())
    assert replaced.exists()
    work.sweep(timezone.now())
    assert not replaced.exists()
    # The rows that are left still know their write, so a rerun takes back its own.
    shop.run("nightly", DAY - timedelta(1))
    assert sorted(row[2] for row in shop.rows("history")) == [5, 7]


def test_a_file_that_becomes_several_or_none_keeps_the_order(shop, erase, monkeypatch):
    many = range(1, 300_000)
    shop.load("customer\n" + "".join(f"{each}\n" for each in (GONE, *many)))
    shop.load(f"customer\n{GONE}\n", mode="append")
    shop.load("customer\n-1\n", mode="append")
    mark(shop, "orders")
    monkeypatch.setattr(store, "FILE_ROWS", 1)
    erase()
    assert shop.dataset("orders").versions.get(number=1).parts.count() > 1
    assert shop.rows("orders") == [(each,) for each in (*many, -1)]


def test_the_command_reports_what_it_did_not_reach_and_can_be_repeated(
    shop, administrator, capsys, monkeypatch, storage
):
    shop.load(ORDERS)
    shop.publish(activity(filter={"field": "customer", "op": "not_in", "value": [GONE + 1, GONE]}))
    total = {
        "id": "sum",
        "op": "group",
        "by": [],
        "metrics": [{"name": "n", "function": "sum", "field": "spend"}],
    }
    shop.publish(canvas(source="activity", into="copied"))
    shop.publish(canvas(total, code="add", source="activity", into="totals"))
    shop.publish({"kind": "delivery", "code": "sent", "source": "copied", "email": ["owner"]})
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{GONE}\n"))
    call_command("erase", "shop.customer", "-")
    assert [line.split(": ")[1] for line in capsys.readouterr().out.splitlines()[:-1]] == [
        "shop.orders, customer",
        "shop.copied, customer",
        "shop.totals",
        "shop.sent",
        "shop.activity",
    ]

    mark(shop, "orders")
    assert orders.is_repeat_due(shop.project, "customer")
    call_command("erase", "shop.customer", "--again")
    assert "Changed: shop.orders: rows 2, versions 1" in capsys.readouterr().out
    mark(shop, "orders")
    assert not orders.is_repeat_due(shop.project, "customer")

    next(storage.iterdir()).write_bytes(b"broken")
    call_command("erase", "shop.customer", "1")
    assert "shop.orders: One of its files cannot be read" in capsys.readouterr().out
    for line, message in [
        ("shop.client 1", "no entity type “client”. It has customer."),
        ("shop.customer 1 --as owner", "Only a site administrator"),
        ("shop.customer 17 --reference=ticket-17", "must not contain the ID"),
    ]:
        with pytest.raises(CommandError, match=message):
            call_command("erase", *line.split())


def test_the_report_names_every_other_place_that_has_the_id(shop, erase, visitor, storage):
    orders_table = shop.load(ORDERS)
    mark(shop, "orders")
    shop.load(ORDERS, "returns")
    shop.load(f"who\n{GONE}\n", "opted_out")
    some = audience(exclude=[{"list": "opted_out", "field": "who"}], split={"holdout": 10})
    for each in (activity(), tag(), some):
        shop.publish(each)
    for code in ("typed", "binned"):
        shop.publish({"kind": "sql", "code": code, "sql": f"SELECT 1 AS n WHERE 2 IN (3,{GONE},4)"})
    deleting.delete_job(shop.user, shop.job("binned"))
    shop.publish({"kind": "sql", "code": "asked", "parameters": {"who": 1}, "sql": "SELECT ${who} AS n"})
    shop.run("asked", parameters={"who": str(GONE)})
    add_rule(shop, "returns", "allowed_values", field="customer", values=[1, GONE])
    theirs = Limits.of(None, parse_condition({"field": "customer", "op": "eq", "value": GONE}))
    access.grant(shop.user, orders_table, visitor, access.Action.READ, theirs)
    (storage / f"{'0' * 32}.parquet").touch()

    assert [(why, name) for why, name, *_ in erase().unreached] == [
        ("list", "shop.opted_out"),
        ("namesake", "shop.returns"),
        ("definition", "shop.typed"),
        ("run", "shop.asked"),
        ("rule", "shop.returns"),
        ("grant", "shop.orders"),
        ("binned", "shop.binned"),
        ("unlisted", f"TAGLOOM_HOME/{storage.name}"),
    ]
    # A window of 7 days is no customer.
    assert [why for why, *_ in erase(7).unreached] == ["list", "namesake", "unlisted"]


def test_an_owner_marks_a_field_and_an_administrator_erases_through_a_worker(shop, administrator, browse):
    table = shop.load(ORDERS)
    marking = f"{table.url('dataset_id_field')}?field=customer"
    assert "Not Valid" in browse(shop.user).post(marking, {"entity_type": "Not Valid"}).text
    browse(shop.user).post(marking, {"entity_type": "customer"})
    assert "ID of customer" in browse(shop.user).get(table.url("dataset_fields")).text
    client = browse(administrator)
    report = client.post("/management/erasure/shop/customer/", {"id": f" {GONE} "}).url
    assert "Waiting for a worker" in client.get(report).text
    Erasure.objects.update(state="working")
    work.sweep(timezone.now() + timedelta(minutes=5))
    work.carry_out(Erasure.objects.get().pk)
    assert "shop.orders" in client.get(report).text
    assert len(shop.rows("orders")) == 2

    marking = f"{shop.load(ORDERS, 'returns').url('dataset_id_field')}?field=customer"
    assert "erase them again" in client.post(marking, {"entity_type": "customer"}, follow=True).text
    assert "Newly marked fields" in client.get("/management/erasure/").text

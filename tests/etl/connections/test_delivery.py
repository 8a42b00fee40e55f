from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from etl.connections import managing
from etl.connections.drivers import mysql
from etl.connections.drivers.postgresql import PostgreSQL
from etl.delivery import running
from etl.folders import approval
from etl.folders.models import ApprovedFolder
from scheduling import attempts, definition_files
from scheduling.attempts import Attempt
from scheduling.environments import twins
from scheduling.models import Run
from scheduling.submission.running import CheckFailed
from scheduling.workflows import trials
from tags.serving import hold_back
from tests.workshop import DAY, Workshop, audience, workflow
from workbench.engine.conditions import parse_condition
from workbench.projects import access, services
from workbench.projects.inbox import unread
from workbench.projects.limits import Limits
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

EARLIER = DAY - timedelta(1)


def delivery(source="orders", **changes):
    return {"kind": "delivery", "code": "send", "source": source} | changes


def sent(shop, **options):
    run = shop.run("send", **options)
    assert run.state == "succeeded", run.error
    return " ".join(run.log.values_list("text", flat=True))


def test_values_arrive_unchanged_in_a_table_that_it_creates(outside, shop):
    first = '9007199254740993,-0.000000001,"😀 \'\\""\nx",2024-03-10 08:00:00.000001,2024-03-10,true'
    shop.load(f"id,amount,note %s,at,day,ok\n{first}\n2,,,,,\n")
    outside.change(zone="Asia/Tokyo")
    outside.grant("create")
    shop.publish(delivery(table=outside.table("t")))
    sent(shop)
    sent(shop)
    assert outside.execute("SELECT * FROM t ORDER BY id") == [
        (2, *[None] * 5),
        (2**53 + 1, Decimal("-1E-9"), "😀 '\\\"\nx", datetime(2024, 3, 10, 17, 0, 0, 1), DAY, True),
    ]
    assert outside.tables() == ["t"]


def test_an_upsert_keeps_other_rows_and_the_last_of_a_key_wins(outside, shop):
    shop.load("id,v\na,1\nA,2\nb,3\n")
    outside.grant("create")
    shop.publish(delivery(table=outside.table("t", mode="upsert", key=["id"])))
    sent(shop)
    shop.load("id,v\nb,4\nc,5\nb,6\n")
    assert "same key: 1." in sent(shop)
    shop.load("id,v\nd,7\n,8\n")
    assert "is NULL in 1" in shop.run("send").error
    assert outside.execute("SELECT * FROM t ORDER BY v") == [("a", 1), ("A", 2), ("c", 5), ("b", 6)]


@pytest.mark.parametrize("mode", ["replace", "upsert"])
def test_a_delivery_that_fails_halfway_changes_nothing(outside, shop, mode, monkeypatch):
    monkeypatch.setattr(mysql, "STATEMENT_BYTES", 1)
    outside.execute("CREATE TABLE t (id int PRIMARY KEY, v int CHECK (v < 9))", "INSERT INTO t VALUES (1, 1)")
    shop.load("id,v\n1,2\n2,3\n3,9\n")
    outside.grant("write", "t")
    shop.publish(delivery(table=outside.table("t", mode=mode, key=["id"])))
    assert "constraint" in shop.run("send").error.lower()
    assert outside.execute("SELECT * FROM t") == [(1, 1)]


def test_a_first_delivery_that_fails_leaves_no_table(outside, shop):
    shop.load(f"id\na\n{''.join(chr(0x4E00 + n * n % 20000) for n in range(3000))}\n")
    outside.grant("create")
    shop.publish(delivery(table=outside.table("t", key=["id"])))
    assert "answered with an error" in shop.run("send").error
    assert outside.tables() == []


@pytest.mark.parametrize(
    ("outside", "type", "value", "cause"),
    [
        ("pg", "numeric(5,1)", "1.25", "1.25 does not fit"),
        ("pg", "numeric(50,2)", "0.2555", "0.2555 does not fit"),
        ("pg", "real", "16777217", "would round"),
        ("pg", "timestamp(0)", "2024-03-10 08:00:00.5", "would round"),
        ("maria", "int", "1.5", "1.5 does not fit"),
        ("maria", "datetime", "2024-03-10 08:00:00.5", "would round"),
        ("maria", "decimal(65,2)", "0.2555", "0.2555 does not fit"),
        ("maria", "varchar(1)", '"a  "', "would be changed"),
        ("maria", "varchar(2)", "abc", "too long"),
    ],
    indirect=["outside"],
)
def test_a_value_that_the_table_would_change_is_refused(outside, shop, type, value, cause):
    outside.execute(f"CREATE TABLE t (v {type})")
    shop.load(f"v\n{value}\n", options={"trim": False})
    outside.grant("write", "t")
    shop.publish(delivery(table=outside.table("t")))
    assert cause in shop.run("send").error
    assert outside.execute("SELECT * FROM t") == []


@pytest.mark.parametrize(
    ("structure", "cause"),
    [
        ("(id int PRIMARY KEY, v int) ENGINE MyISAM", "has no transactions"),
        ("(id int PRIMARY KEY)", "has no column “v”"),
        ("(id int, v int)", "no unique key on exactly id"),
        ("(id int PRIMARY KEY, v int UNIQUE)", "also unique on v"),
    ],
)
def test_a_table_that_cannot_take_it_safely_is_refused(maria, shop, structure, cause):
    maria.execute(f"CREATE TABLE t {structure}")
    shop.load("id,v\n1,2\n")
    maria.grant("write", "t")
    shop.publish(delivery(table=maria.table("t", mode="upsert", key=["id"])))
    assert cause in shop.run("send").error


def test_replacing_never_deletes_the_rows_of_another_table(outside, shop):
    outside.execute(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "CREATE TABLE notes (id int, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE)",
        *(f"INSERT INTO {name} VALUES (1)" for name in ("t", "notes")),
    )
    shop.load("id\n1\n")
    outside.grant("write", "t")
    shop.publish(delivery(table=outside.table("t")))
    assert f"would also change {outside.server.schema}.notes" in shop.run("send").error
    assert outside.execute("SELECT * FROM notes") == [(1,)]


def test_an_upsert_never_takes_one_key_for_another(maria, shop):
    maria.execute("CREATE TABLE t (id varchar(9) PRIMARY KEY, v int)", "INSERT INTO t VALUES ('a', 1)")
    shop.load("id,v\nA,2\n")
    maria.grant("write", "t")
    shop.publish(delivery(table=maria.table("t", mode="upsert", key=["id"])))
    assert "takes two different keys for the same" in shop.run("send").error
    assert maria.execute("SELECT * FROM t") == [("a", 1)]


def test_an_error_does_not_quote_the_stored_row(pg, shop):
    pg.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int, pay int, CHECK (v < pay))",
        "INSERT INTO t VALUES (1, 1, 4711)",
    )
    shop.load("id,v\n1,5000\n")
    pg.grant("write", "t")
    shop.publish(delivery(table=pg.table("t", mode="upsert", key=["id"])))
    error = shop.run("send").error
    assert ("constraint" in error, "4711" in error) == (True, False)


def test_a_commit_whose_answer_is_lost_is_not_said_to_have_changed_nothing(pg, shop, monkeypatch):
    def commit(session):
        session._do("COMMIT")
        session._do("SELECT pg_terminate_backend(pg_backend_pid())")

    monkeypatch.setattr(PostgreSQL, "commit", commit)
    shop.load("id\n1\n")
    pg.grant("create")
    shop.publish(delivery(table=pg.table("t")))
    said = shop.run("send").log.latest("pk").text
    assert said.startswith("Failed. The connection postgresql was lost during the commit")
    assert pg.execute("SELECT * FROM t") == [(1,)]


def test_it_writes_only_its_own_tables_and_listed_ones_while_that_is_allowed(pg, shop):
    pg.execute("CREATE TABLE t AS SELECT 1 AS id")
    shop.load("id\n2\n")
    pg.grant("read", "t")
    with pytest.raises(CheckFailed, match="no grant to deliver"):
        shop.publish(delivery(table=pg.table("t")))
    pg.grant("create")
    shop.publish(delivery(table=pg.table("t")))
    assert "did not create it" in shop.run("send").error
    listed = pg.grant("write", "t")
    pg.change(writable=False)
    assert "is read-only" in shop.run("send").error
    assert pg.execute("SELECT * FROM t") == [(1,)]
    pg.change(writable=True)
    sent(shop)
    assert pg.execute("SELECT * FROM t") == [(2,)]
    managing.revoke(pg.administrator, listed)
    assert "did not create it" in shop.run("send").error


@pytest.fixture
def dated(maria, shop):
    shop.build()
    shop.run(day=EARLIER)
    maria.grant("create")
    return shop.publish(delivery("activity", table=maria.table("t"), email=["owner"]))


def test_an_older_date_is_superseded_unless_the_user_insists(maria, shop, dated, browse):
    sent(shop)
    older = shop.run("send", day=EARLIER)
    assert (older.state, older.gave_way_to) == ("superseded", DAY)
    assert maria.execute("SELECT * FROM t ORDER BY 1") == [(1, 7), (2, 11)]
    assert 'name="insist"' in browse(shop.user).get(dated.url("job_start")).text
    sent(shop, day=EARLIER, insist=True)
    assert maria.execute("SELECT * FROM t") == [(1, 7)]


def test_a_retry_after_a_crash_neither_writes_nor_tells_twice(maria, shop, dated, monkeypatch):
    with monkeypatch.context() as crashing:
        crashing.setattr(attempts.Attempt, "_commit", lambda *_: None)
        run = shop.run("send")
    Run.objects.filter(pk=run.pk).update(state="queued")
    Attempt.claim(run.pk).execute()
    assert shop.finish(run).state == "succeeded"
    assert maria.execute("SELECT * FROM t ORDER BY 1") == [(1, 7), (2, 11)]
    assert unread(shop.user).count() == 1


def test_a_cancelled_run_delivers_nothing(maria, shop, dated):
    attempt = Attempt.claim(shop.queue("send").pk)
    attempt.live.update(state="cancelled")
    attempt.execute()
    assert maria.tables() == []


def test_an_audience_is_delivered_and_the_definition_survives_a_dump(maria, shop, dated):
    shop.publish(audience(when={"field": "spend", "op": "gt", "value": 10}))
    shop.run("buyers")
    shop.publish(delivery("buyers", table=maria.table("t")))
    definition_files.apply(shop.user, definition_files.dump(shop.user, shop.project).encode())
    sent(shop)
    assert maria.execute("SELECT id FROM t") == [(2,)]


def test_trials_and_development_deliver_nothing(maria, shop, dated):
    flow = shop.publish(data := workflow({"id": "out", "job": "send"}))
    trial = trials.start(shop.user, flow, trials.Question(definition=data, business_date=DAY))
    assert trials.work(trial, work_budget())[0]["nodes"][0]["state"] == "succeeded"
    twins.add_development(shop.user, shop.project, with_rows=True)
    development = Workshop(shop.project.development, shop.user, shop.folder)
    development.run()
    assert f"would have written 2 rows to mysql:{maria.server.schema}.t" in sent(development)
    assert (maria.tables(), unread(shop.user).count()) == ([], 0)


@pytest.fixture
def outbox(shop, administrator, tmp_path):
    (path := tmp_path / "outbox").mkdir()
    approval.approve(
        administrator, ApprovedFolder(code="out", name="Out", path=str(path)), [], [shop.project]
    )
    return path


def test_each_date_gets_its_file_while_the_folder_is_approved(shop, outbox):
    shop.build()
    shop.run(day=EARLIER)
    shop.publish(delivery("activity", file={"folder": "out", "format": "xlsx"}, fields=["spend"]))
    for day in (DAY, EARLIER, DAY):
        sent(shop, day=day)
    assert sorted(each.name for each in outbox.iterdir()) == [
        f"shop.send_{day}.xlsx" for day in (EARLIER, DAY)
    ]
    assert list(openpyxl.load_workbook(outbox / f"shop.send_{EARLIER}.xlsx").active.values) == [
        ("spend",),
        (7,),
    ]
    ApprovedFolder.objects.get().writers.clear()
    assert "no folder “out”" in shop.run("send").error


@pytest.mark.parametrize("to", ["table", "file"])
def test_of_two_overlapping_runs_the_newer_rows_stay(pg, shop, outbox, monkeypatch, to):
    def overtaken(run):
        monkeypatch.undo()
        shop.load("id\n2\n")
        sent(shop)
        return True

    shop.load("id\n1\n")
    pg.grant("create")
    place = pg.table("t") if to == "table" else {"folder": "out"}
    shop.publish(delivery(**{to: place}, running={"concurrency": 2}))
    monkeypatch.setattr(running, "may_deliver", overtaken)
    assert shop.run("send").state == "superseded"
    if to == "table":
        assert pg.execute("SELECT * FROM t") == [(2,)]
    else:
        assert [each.read_text("utf-8-sig").split() for each in outbox.iterdir()] == [["id", "2"]]
    sent(shop)


def test_the_documented_example_runs(pg, maria, shop):
    pg.execute("CREATE TABLE orders AS SELECT 1 AS id, 2.5 AS total, now() AS updated_at")
    pg.grant("read", "orders")
    maria.grant("create")
    pg.change(code="shop")
    maria.change(code="crm")
    example = (Path(__file__).parents[3] / "docs/connections.md").read_text().split("```")[1]
    example = example.removeprefix("yaml").replace("retail", "shop")
    definition_files.apply(
        shop.user, example.replace("schema: crm", f"schema: {maria.server.schema}").encode()
    )
    for code in ("orders", "orders_to_crm"):
        shop.run(code)
    assert maria.execute("SELECT * FROM orders") == [(1, 2.5)]


def test_a_full_disk_leaves_no_file(shop, outbox, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    shop.load()
    shop.publish(delivery(file={"folder": "out"}))
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in shop.run("send").error
    assert list(outbox.iterdir()) == []


def test_only_granted_rows_and_fields_are_delivered(shop, outbox, outsider):
    table = shop.elsewhere(outsider, "other").load()
    east = Limits.of(["amount"], parse_condition({"field": "region", "op": "eq", "value": "east"}))
    for account in (shop.user, shop.project.service_account):
        access.grant(outsider, table, account, access.Action.READ, east)
    with pytest.raises(CheckFailed, match="may not read “customer”"):
        shop.publish(delivery("other.orders", file={"folder": "out"}))
    shop.publish(delivery("other.orders", file={"folder": "out"}, fields=["amount"]))
    sent(shop)
    assert next(outbox.iterdir()).read_text("utf-8-sig").split() == ["amount", "5", "7"]


def test_an_emailed_link_asks_who_opens_it(shop, teammate, visitor, settings, mailoutbox, browse, client):
    settings.EMAIL_HOST, settings.SITE_URL = "localhost", "http://testserver"
    User.objects.update(email="someone@example.com")
    shop.load("v\nprecious\n")
    shop.publish(delivery(email=["teammate", "visitor"]))
    assert "visitor may not read" in sent(shop)
    [mail] = mailoutbox
    link = mail.body.split()[-1]
    shop.load("v\nnewer\n")
    assert "precious" in browse(teammate).get(link).text
    assert "precious" not in mail.body + browse(visitor).get(link).text
    assert client.get(link).url.startswith("/sign-in/")
    services.set_role(shop.user, shop.project, teammate, None)
    assert browse(teammate).get(link).status_code == 404


def test_the_editor_marks_mistakes_previews_and_publishes(maria, shop, browse):
    shop.load()
    client = browse(shop.user, htmx=True)
    form = {"name": "Send", "code": "send", "owner": "owner", "stamp": 0, "source": "orders", "sent": ["day"]}
    form |= {"to": "table", "table_connection": maria.grant("create").pk, "table_name": "t"}
    form |= {"table_mode": "replace", "file_format": "csv"}

    def post(action, **changes):
        return client.post("/p/shop/deliveries/new-delivery/", form | changes | {"action": action})

    assert list(post("publish", table_name="").context["form"].errors) == ["table_name"]
    assert list(post("publish", table_mode="upsert").context["form"].errors) == ["table_key"]
    preview = post("preview").context["preview"]
    assert preview["rows"].values[0] == (date(2024, 3, 1),)
    assert "will create" in preview["notes"][1]
    assert post("publish")["HX-Redirect"] == "/p/shop/deliveries/send/"
    assert client.get("/p/shop/deliveries/send/edit/").context["form"].place.right == "create"


def test_an_audience_that_is_held_back_is_delivered_only_once_it_is_confirmed(shop, outbox):
    shop.build()
    buyers = shop.publish(audience(hold_back={"min_size": 2}))
    shop.run("buyers")
    shop.publish(delivery("buyers", file={"folder": "out"}))
    shop.load("customer,day,amount,region\n2,2024-03-10,11,west\n")
    shop.run()
    held = shop.run("buyers").written.get()
    assert "held back" in shop.run("send").error
    assert list(outbox.iterdir()) == []
    hold_back.confirm(shop.user, buyers, held.pk)
    sent(shop)
    assert [each.read_text("utf-8-sig").split() for each in outbox.iterdir()] == [["id", "2"]]


def test_the_editor_offers_the_tables_key_and_the_run_dialog_no_engine(pg, shop, browse):
    pg.execute("CREATE TABLE t (v int, id int PRIMARY KEY)")
    shop.load("v,id\n1,2\n")
    client = browse(shop.user, htmx=True)
    form = {"action": "place", "source": "orders", "table_connection": pg.grant("write", "t").pk}
    page = client.post("/p/shop/deliveries/new-delivery/", form)
    assert (page.context["form"]["table_key"].value(), "t is unique on id." in page.text) == (["id"], True)
    start = shop.publish(delivery(table=pg.table("t"))).url("job_start")
    assert 'name="engine"' not in client.get(start).text
    assert "HX-Redirect" in client.post(start, {"business_date": DAY})

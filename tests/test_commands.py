import json

import pyarrow.parquet as pq
import pytest
from django.core.management import CommandError, call_command

from scheduling.models import Run
from tests.workshop import ORDERS, activity, tag


@pytest.fixture
def tagloom(storage, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "orders.csv").write_text(ORDERS)
    (tmp_path / "defs.yaml").write_text(json.dumps({"project": "retail", "objects": [activity(), tag()]}))

    def tagloom(line):
        call_command(*line.split())
        return capsys.readouterr().out

    return tagloom


@pytest.fixture
def built(tagloom):
    for line in ("load orders.csv retail.orders", "apply defs.yaml", "run retail.activity --date 2024-03-10"):
        assert tagloom(line) == ""


def test_results_go_to_standard_output_for_the_greatest_date(tagloom, built):
    tagloom("run retail.activity --date 2024-03-01 --engine duckdb")
    assert tagloom("export retail.activity") == "customer,spend\n1,7\n2,11\n"
    assert tagloom("export retail.spend --date 2024-03-01") == "id,value\n1,5\n"
    assert "code: activity" in tagloom("dump retail")


def test_a_run_is_for_yesterday_by_default(tagloom, built, time_machine):
    time_machine.move_to("2024-03-12T10:00:00+00:00")
    tagloom("run retail.activity")
    assert str(Run.objects.latest("pk").business_date) == "2024-03-11"


def test_schedule_prints_each_planned_time_with_its_offset_and_type(tagloom, built, tmp_path):
    weekend = {"when": {"field": "weekday", "op": "in", "value": [6, 7]}, "type": "dry_run"}
    nightly = activity(schedule={"at": "02:30", "conditions": [weekend]})
    (tmp_path / "defs.yaml").write_text(
        json.dumps({"project": "retail", "timezone": "America/New_York", "objects": [nightly]})
    )
    tagloom("apply defs.yaml")
    assert tagloom("schedule retail.activity --from 2025-03-07 --to 2025-03-08").splitlines() == [
        "business_date,run_at,type",
        "2025-03-07,2025-03-08T02:30:00-05:00,normal",
        "2025-03-08,2025-03-09T03:00:00-04:00,dry_run",
    ]


def test_backfill_runs_each_date_with_no_server_and_names_what_failed(tagloom, built, tmp_path):
    tagloom("backfill retail.activity --from 2024-03-01 --to 2024-03-11 --downstream")
    assert tagloom("export retail.spend --date 2024-03-01") == "id,value\n1,5\n"
    assert tagloom("export retail.spend") == "id,value\n1,7\n2,28\n"
    (tmp_path / "orders.csv").write_text("other\n1\n")
    tagloom("load orders.csv retail.orders")
    with pytest.raises(CommandError, match=r"2 of 2 runs did not succeed.\n.*2024-03-01: failed.*no field"):
        tagloom("backfill retail.activity --from 2024-03-01 --to 2024-03-02")


def test_the_load_options_reach_the_reader(tagloom, tmp_path):
    (tmp_path / "a.csv").write_bytes(
        "x;y\nzip;día;n;note\n12;01.02.2024;1.234;-\n13;03.02.2024;2,5; =1\n".encode("cp1252")
    )
    options = "--type zip=text --null - --date-format dd.mm.yyyy --decimal ,"
    options += " --encoding cp1252 --header-row 2 --no-trim"
    tagloom(f"load a.csv p.a {options}")
    tagloom(f"load a.csv p.a {options} --append --again")
    assert (
        tagloom("export p.a --raw")
        == "zip,día,n,note\n" + "12,2024-02-01,1234.0,\n13,2024-02-03,2.5, =1\n" * 2
    )
    tagloom("export p.a -o a.parquet")
    assert pq.read_table("a.parquet")["zip"].to_pylist() == ["12", "13"] * 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("load nothing.csv retail.t", "nothing.csv: No such file"),
        ("load . retail.t", "Is a directory"),
        ("load orders.csv orders", "project.code"),
        ("load orders.csv retail.Orders", "“Orders” is not a code"),
        ("load orders.csv retail.t --type amount=money", "--type: “money” is not a type"),
        ("load orders.csv retail.t --encoding klingon", "--encoding: “klingon”"),
        ("load orders.csv retail.t --as nobody", "no active user “nobody”"),
        ("load orders.csv retail.t --as outsider", "no project “retail”"),
        ("apply nothing.yaml", "No such file"),
        ("apply defs.yaml --as outsider", "no project “retail”"),
        ("dump nowhere", "no project “nowhere”"),
        ("run retail.orders", "no job retail.orders"),
        ("run retail.activity --date 10/03/2024", "not a date"),
        ("run retail.activity --date 2999-01-01", "2999-01-01 is after today"),
        ("run retail.activity --param floor", "NAME=VALUE"),
        ("run retail.spend --date 2024-03-11", "failed. retail.activity has no result for 2024-03-11"),
        ("backfill retail.activity --from 2020-01-01 --to 2024-01-01", "--to: .*at most 1,100 dates"),
        ("schedule retail.activity --from 2024-01-02 --to 2024-01-01", "must span"),
        ("export retail.activity --date 2024-03-09", "no result for 2024-03-09"),
        ("export retail.activity --as outsider", "no dataset retail.activity"),
        ("export retail.activity -o nowhere/a.csv", "nowhere/a.csv cannot be written"),
    ],
)
def test_a_mistake_names_its_cause(tagloom, built, outsider, line, message):
    with pytest.raises(CommandError, match=message):
        tagloom(line)


def test_a_failed_export_leaves_the_file_that_was_there(tagloom, built, storage, tmp_path):
    (tmp_path / "kept.csv").write_text("precious")
    for file in storage.iterdir():
        file.unlink()
    with pytest.raises(CommandError):
        tagloom("export retail.orders -o kept.csv")
    assert (tmp_path / "kept.csv").read_text() == "precious"
    assert list(tmp_path.glob(".*.part")) == []


def test_a_load_names_the_jobs_that_it_breaks(built, tmp_path, capsys):
    (tmp_path / "other.csv").write_text(ORDERS.replace("amount", "paid"))
    call_command("load", "other.csv", "retail.orders")
    said = capsys.readouterr().err
    assert "retail.activity will fail. It no longer fits retail.orders. There is no field “amount”." in said


def test_an_append_says_when_it_creates_the_table(tagloom, capsys):
    for creates in (True, False):
        call_command("load", "orders.csv", "retail.orders", "--append", "--again")
        assert ("so it was created" in capsys.readouterr().err) == creates


def test_a_tag_without_a_result_fails_with_one_cause(tagloom, built):
    with pytest.raises(CommandError):
        tagloom("run retail.spend --date 2024-03-11")
    assert [line.text for line in Run.objects.latest("pk").log.all()][1:] == [
        "Failed, and changed nothing. retail.activity has no result for 2024-03-11. "
        "Run it for that date first."
    ]


def test_several_files_are_upserted_and_a_check_changes_nothing(tagloom, capsys, tmp_path):
    for name, text in {"a": "id,v\n1,a\n", "b": "id,v\n1,b\n", "c": "id,v\n2,c\n"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    tagloom("load a.csv p.t")
    line = "load b.csv c.csv p.t --upsert --by id"
    call_command(*line.split(), "--check")
    assert "1 row added, 1 replaced, 0 removed" in capsys.readouterr().err
    assert tagloom("export p.t") == "id,v\n1,a\n"
    tagloom(line)
    assert tagloom("export p.t") == "id,v\n1,b\n2,c\n"

"""What a run on Spark has in common with any other: grants, erasure, stopping, failing and trying again."""

import threading
import time

import pytest

from scheduling import actions
from scheduling.attempts import Attempt
from scheduling.compute import managing
from scheduling.models import Run
from tests.catalog import test_limited_grants as grants
from tests.catalog.checks.ruling import add_rule
from tests.catalog.test_limited_grants import allow, people  # noqa: F401 - fixtures
from tests.etl.sql.support import node
from tests.keeping.test_erasure import GONE, ORDERS, erase, mark  # noqa: F401 - a fixture
from tests.on_spark.server import Relay
from tests.on_spark.support import again
from tests.workshop import activity, audience, canvas, daily, tag, workflow
from workbench.catalog import files
from workbench.catalog.models import StoredFile
from workbench.engine.errors import UserError
from workbench.engine.spark import cluster
from workbench.engine.spark.cluster import Cluster
from workbench.keeping.verifying import verify

ENDLESS = {"id": "slow", "op": "sql", "sql": "SELECT max(a.n * b.n % 7) AS n FROM raw a, raw b"}
NUMBERS = "n\n" + "\n".join(map(str, range(100_000)))


@pytest.fixture
def lab(shop, outsider, source, administrator):
    managing.bind(administrator, source, (lab := shop.elsewhere(outsider, "lab")).project)
    return lab


test_row_grants = again(grants.test_runs_read_and_count_only_the_granted_rows)
test_column_grants = again(grants.test_a_hidden_field_stops_the_submission_and_the_run_however_it_is_used)


@pytest.mark.brief
def test_jobs_run_on_the_cluster_which_alone_handles_their_rows(shop, watched, storage):
    shop.load("customer,day,amount\n" + "".join(f"{n % 100},2024-03-10,{n}\n" for n in range(300)))
    for data in (activity(), tag(), audience(), canvas(), workflow(daily(into={"key": ["customer"]}))):
        shop.publish(data)
    done = [shop.run(code) for code in ("activity", "buyers", "nightly")]
    assert {(run.state, run.engine, run.engine_reason) for run in done} == {("succeeded", "spark", "bound")}
    assert shop.rows("activity") == [(n, 3 * n + 300) for n in range(100)]
    assert shop.rows("buyers") == [(n,) for n in range(100)]
    assert [amount for *_, amount in shop.rows("history")] == list(range(200, 300))
    assert max(watched) == 1
    assert all(each.checksum == files.checksum_of(storage / each.name) for each in StoredFile.objects.all())


def test_a_file_too_large_for_spark_to_sum_gets_its_checksum_when_it_is_verified(shop, monkeypatch):
    monkeypatch.setattr(cluster, "SUMMED_BYTES", 1)
    shop.load()
    shop.publish(canvas())
    shop.run("clean")
    assert shop.dataset("sales").files.get().checksum == ""
    assert verify().first_sums == 1


def test_an_erased_entity_is_left_out_of_what_spark_writes(shop, erase):  # noqa: F811
    shop.load(f"{ORDERS},2024-03-10,3,east\n")
    for data in (activity(), canvas(), workflow()):
        shop.publish(data)
    mark(shop, "history")
    erase()
    assert "Left out 1 row of entities that were erased." in grants.log_of(shop.run())
    assert shop.rows("activity") == [(1, 12)]
    for _ in range(2):  # The rerun finds its own rows by their marks.
        assert shop.run("nightly").state == "succeeded"
        assert [(row[0], row[2]) for row in shop.rows("history")] == [(1, 5), (None, 3)]


def test_a_blocking_data_check_keeps_the_rows_out(shop):
    shop.load()
    shop.publish(canvas())
    add_rule(shop, "sales", "unique", fields=["customer"])
    run = shop.run("clean")
    assert (run.state, shop.dataset("sales").versions.exists()) == ("failed", False)
    assert "4 rows fail" in run.error


def test_a_failing_node_is_named_with_its_value(shop):
    shop.load()
    shop.publish(canvas({"id": "bad", "op": "formula", "columns": {"n": "CAST(region AS INTEGER)"}}))
    assert shop.run("clean").error == "Node “bad”: “east” cannot be read as an integer."


def test_a_parameter_is_set_from_a_query(shop):
    shop.load()
    shop.publish(node("SET top = SELECT max(amount) FROM orders; SELECT * FROM orders", passes={"top": None}))
    assert shop.run("script").passed == {"top": "17"}


@pytest.fixture
def endless(shop, monkeypatch):
    """Runs a canvas that would take very long. During its query, `then` is called with the run's budget."""
    shop.load(NUMBERS)
    shop.publish(canvas(ENDLESS))

    def run(then):
        def writing(cluster, *arguments, write=Cluster.write):
            threading.Timer(3, then, [cluster.session._budget]).start()
            return write(cluster, *arguments)

        monkeypatch.setattr(Cluster, "write", writing)
        return shop.run("clean")

    return run


def has_stopped_on_the_cluster():
    """A call returns only when the server has ended its query."""
    deadline = time.monotonic() + 60
    while any(each.name == "spark" for each in threading.enumerate()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return time.monotonic() < deadline


def test_cancelling_stops_the_query_on_the_cluster(shop, endless):
    run = endless(lambda budget: budget.cancelled.set())
    assert "cancelled" in run.error
    assert has_stopped_on_the_cluster()
    assert not shop.dataset("sales").versions.exists()


def test_a_run_past_its_timeout_is_stopped_there(shop):
    shop.load(NUMBERS)
    shop.publish(canvas(ENDLESS, running={"timeout": 5}))
    run = shop.run("clean")
    assert (run.state, run.timed_out) == ("failed", True)
    assert "limit of 5 seconds" in run.error
    assert has_stopped_on_the_cluster()


@pytest.fixture
def relay(source, starting, administrator):
    relay = Relay(starting())
    managing.save(administrator, source, address=relay.url)
    yield relay
    relay.cut()


@pytest.mark.brief
def test_a_run_fails_clearly_while_the_cluster_is_down_and_can_be_run_again(shop, relay):
    shop.load()
    shop.publish(canvas())
    run = shop.run("clean")
    assert (
        run.error == "The compute source lake cannot be reached. Check that Spark is running, and try again."
    )
    relay.open()
    Attempt.claim((rerun := actions.rerun(shop.user, run)).pk).execute()
    assert Run.objects.get(pk=rerun.pk).state == "succeeded"
    assert shop.rows("sales") == shop.rows("orders")


def test_a_cluster_that_is_lost_between_two_writes_changes_nothing(shop, relay, monkeypatch, storage):
    def writing(cluster, *arguments, write=Cluster.write):
        if StoredFile.objects.count() < len(list(storage.glob("*.parquet"))):
            relay.cut()
        return write(cluster, *arguments)

    shop.load()
    shop.publish(node("; ".join(f"CREATE OR REPLACE TABLE {each} AS FROM orders" for each in ("one", "two"))))
    monkeypatch.setattr(Cluster, "write", writing)
    relay.open()
    assert "lake cannot be reached" in shop.run("script").error
    assert len(list(storage.iterdir())) == StoredFile.objects.count() == 1


def test_testing_a_source_tries_its_way_to_the_files(source, administrator, storage, tmp_path):
    managing.save(
        administrator, source, "open;sesame", address=source.address.replace("127.0.0.1", "localhost")
    )
    assert "reads and writes the data folder" in managing.test(administrator, source)
    managing.save(administrator, source, data_path=str(tmp_path / "elsewhere"))
    with pytest.raises(UserError, match="does not reach the data folder at that path"):
        managing.test(administrator, source)
    assert list(storage.iterdir()) == []

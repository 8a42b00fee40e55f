"""What the editor asks of the server, trial runs, and the pages around a workflow's run."""

import json
import re

import pytest

from scheduling.models import GlobalParameter, Trial
from scheduling.tasks import try_workflow
from tests.scheduling.nights import march
from tests.workflows.support import ENDLESS, FAILING, amounts, etl
from tests.workshop import TODAY, activity, canvas, daily, workflow
from workbench.catalog.models import StoredFile
from workbench.projects import access, services
from workbench.projects.access import Action

URL = "/p/shop/workflows/nightly/"


def words(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


@pytest.fixture
def ask(shop, browse):
    shop.publish(workflow())

    def ask(path, data, user=shop.user, **more):
        stamp = {"stamp": shop.job("nightly").stamp} if path == "draft" else {}
        posted = json.dumps({"definition": data} | stamp | more)
        return browse(user).post(f"{URL}{path}/", posted, content_type="application/json").json()

    return ask


@pytest.fixture
def trial(ask, shop, browse):
    def trial(data, day="2024-03-10", user=shop.user, meanwhile=lambda: None):
        started = ask("trials", data, user, business_date=day)
        if "error" in started:
            return started["error"]
        try_workflow(str(Trial.objects.get(user=user).pk))
        meanwhile()
        answer = browse(user).get(started["url"]).json()
        return answer.get("error") or words(answer["html"])

    return trial


def test_a_trial_counts_and_samples_each_write_and_changes_nothing(shop, trial, storage):
    for day in (1, 9):
        shop.run("nightly", march(day))
    clean = {"field": "day", "op": "lt", "value": "2024-03-05"}
    shop.load("customer,day,amount,region\n1,2024-03-10,70,east\n4,2024-03-10,90,east\n")
    told = trial(workflow(daily(into={"key": ["customer"], "clean": clean})))
    assert "1 deleted 1 replaced 1 added 2 rows after" in told
    assert re.search("deleted: .* 2024-03-01 5 .* replace stored .* 70 .* added: .* 90", told)
    assert (amounts(shop), shop.dataset("history").primary_key) == ([5, 7], [])
    assert len(list(storage.iterdir())) == StoredFile.objects.count()


def test_in_a_trial_each_node_sees_what_those_before_it_would_write(shop, trial):
    shop.publish(activity(source="history"))
    nodes = [
        daily("first", "unmade"),
        daily(inputs={"raw": {"dataset": "unmade"}}, after={"first": "success"}),
        {"id": "metrics", "job": "activity", "after": {"add": "success"}},
        etl(shop, "bad", FAILING),
        etl(shop, "never") | {"after": {"bad": "success"}},
    ]
    told = trial(workflow(*nodes))
    assert "shop.unmade incremental update, of a new dataset 0 deleted 0 replaced 2 added" in told
    assert "shop.activity full update 0 deleted 0 replaced 1 added" in told
    assert re.search("bad Would fail .*east.* never Would be skipped", told)
    assert not shop.project.datasets.filter(code="unmade").exists()


def test_a_trial_gives_way_to_a_later_date_as_the_run_would(shop, trial):
    shop.publish(own := workflow(daily(outputs={"out": "own"})))
    shop.run("nightly")
    assert "Would be superseded" in trial(own, "2024-03-09")
    assert "Would succeed" in trial(own)


def test_a_trial_keeps_to_a_nodes_timeout(shop, trial):
    told = trial(workflow(etl(shop, "slow", ENDLESS) | {"timeout": 1}, daily(after={"slow": "always"})))
    assert re.search("Would fail .*limit of 1 second.* Would succeed", told)


def test_a_trial_shows_only_what_the_one_who_asks_may_read(shop, trial, teammate):
    table = shop.elsewhere(shop.user, "secret").load(
        "customer,day,amount,region\n1,2024-03-10,987,x\n", "pay"
    )
    secret = workflow(daily(inputs={"raw": {"dataset": "secret.pay"}}))
    access.grant(shop.user, table, teammate, Action.VIEW)
    assert "no “read” permission" in trial(secret, user=teammate)
    access.grant(shop.user, table, teammate, Action.READ)
    assert "987" in trial(secret, user=teammate)
    told = trial(
        secret, user=teammate, meanwhile=lambda: access.revoke(shop.user, table, teammate, Action.READ)
    )
    assert "987" not in told


def test_a_trial_of_a_broken_draft_or_a_future_date_is_refused(trial):
    assert "say where it goes" in trial(workflow(daily(outputs={})))
    assert "after today" in trial(workflow(), "2999-01-01")


def test_an_unfinished_node_is_saved_and_still_lists_its_inputs_and_outputs(shop, ask):
    node = daily(inputs={"raw": {"filter": TODAY | {"value": None}}}, outputs={"out": {"dataset": ""}})
    status = ask("draft", workflow(node, {"id": "new", "etl": None}))["status"]
    assert [finding["place"] for finding in status["add"]["findings"]] == [
        ["inputs", "raw", "filter"],
        ["outputs", "out"],
    ]
    assert [field["name"] for field in status["add"]["details"]["outputs"][0]["fields"]][:2] == [
        "customer",
        "day",
    ]
    assert status["new"]["findings"][0]["message"] == "Choose the Smart ETL that it runs."
    assert shop.job("nightly").draft.definition.nodes[0].settings["outputs"] == node["outputs"]


def test_a_node_says_who_reads_the_output_that_it_would_freeze(shop, ask):
    node = etl(shop, "other")
    shop.publish(activity(source="other_out"))
    skipping = node | {"outputs": {"out": "skip"}}
    [finding] = ask("draft", workflow(skipping))["status"]["other"]["findings"]
    assert "is read by activity" in finding["message"]
    assert ask("draft", workflow(skipping | {"accept_frozen": True}))["status"]["other"]["findings"] == []


def test_the_picker_lists_ones_own_etls_and_for_an_administrator_all_with_reasons(
    shop, ask, teammate, administrator
):
    services.set_role(administrator, shop.project, administrator, "admin")
    services.set_role(administrator, shop.project, shop.user, "developer")
    etl(shop.by(teammate), "theirs")
    shop.publish(workflow(etl(shop, "taken"), code="other"))

    def offered(user):
        return {job["code"]: job["refusal"] for job in ask("choices", workflow(), user, op="etl")["jobs"]}

    own = {"clean": "", "taken": "shop.taken is used by another workflow, shop.other."}
    assert offered(shop.user) == own
    assert offered(administrator) == own | {
        "theirs": "The owner of shop.theirs is teammate, but that of the workflow is owner."
    }


def test_the_macro_picker_gives_each_value_for_the_chosen_date(ask):
    GlobalParameter.objects.create(name="since", value="${yyyy-MM-dd-6}")
    data = workflow(parameters={"region": "east", "open": None}, schedule={"at": "02:30"})
    answer = ask("macros", data, business_date="2024-03-01", typed="${yyyyMMdd-1}")
    values = {offer["text"]: offer.get("value") for offers in answer["groups"].values() for offer in offers}
    expected = {"${region}": "east", "${open}": None, "${since}": "2024-02-24", "${bizdate}": "20240301"}
    assert values.items() >= (expected | {"$[yyyy-MM-dd HH:mi:ss]": "2024-03-02 02:30:00"}).items()
    assert answer["typed"]["value"] == "20240229"


def test_a_runs_page_counts_its_writes_and_undoing_lists_the_later_ones_first(shop, browse, visitor):
    shop.publish(workflow())
    first, second = (shop.run("nightly", march(day)) for day in (10, 9))
    client = browse(shop.user)
    page = client.get(first.get_absolute_url()).text
    assert "Incremental 0 0 2 2 Undo" in words(page)
    assert "Incremental" not in browse(visitor).get(first.get_absolute_url()).text
    undo = re.search(r'hx-get="([^"]+/undo/)"', page)[1]
    assert "2 writes are dropped , and the runs that made them are marked as undone" in words(
        asked := client.get(undo).text
    )
    assert f"Run {second.pk} of nightly for 2024-03-09 0 deleted, 0 replaced, 1 added" in words(asked)
    client.post(undo, {"seen": 3})
    assert shop.rows("history") == []
    assert "Undone by owner" in client.get(second.get_absolute_url()).text
    assert "Undone" in client.get("/p/shop/runs/?date=2024-03-10").text


def test_only_an_administrator_keeps_global_parameters_and_a_needed_one_stays(shop, browse, administrator):
    admin, posted = browse(administrator), {"name": "floor", "value": "12"}
    assert browse(shop.user).post("/parameters/new/", posted).status_code == 403
    assert "cannot name a parameter" in admin.post("/parameters/new/", posted | {"name": "yyyy"}).text
    admin.post("/parameters/new/", posted)
    assert "already" in admin.post("/parameters/new/", posted).text
    assert "${floor}" in browse(shop.user).get("/parameters/").text
    big = {"id": "big", "op": "filter", "filter": {"field": "amount", "op": "gt", "value": "${floor}"}}
    shop.publish(canvas(big, schedule={"at": "01:00"}))
    shop.run("clean")
    assert amounts(shop, "sales") == [13, 17]
    refused = admin.post(f"/parameters/{GlobalParameter.objects.get().pk}/delete/")
    assert "Scheduled runs of shop.clean" in refused.text
    assert GlobalParameter.objects.exists()

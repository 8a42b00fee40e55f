import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from scheduling.attempts import Attempt
from tags.serving import lookups
from tags.serving.models import Key
from tests.tags.support import CUSTOMER, LIKES, ORDERS, TIER, apply, made, when
from tests.workshop import DAY, audience
from workbench.engine.conditions import parse_condition
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import Limits

ONE, MEMBERS, CHANGES = "entities/customer/1/tags", "audiences/buyers/members", "audiences/buyers/changes"
NEXT_DAY = DAY + timedelta(1)


@pytest.fixture
def buying(tagged):
    apply(tagged, audience())
    tagged.run("buyers")
    return tagged


def run_both(shop, day):
    for code in ("activity", "buyers"):
        assert shop.run(code, day).state == "succeeded"


def refusal(answer):
    return answer[0], answer[1]["error"]


def test_an_entity_has_its_tags_and_each_its_date(tagged, call):
    apply(tagged, TIER, LIKES)
    tagged.run("likes")
    tagged.run(day=NEXT_DAY)
    tagged.run(day=DAY - timedelta(5))
    status, found = (ask := call())(ONE)
    assert (status, found["business_date"], found["tag_dates"]["likes"]) == (200, "2024-03-11", "2024-03-10")
    values = {"spend": 150, "orders_7": 3, "top": 100, "last": "2024-03-10", "likes": ["mug", "tea"]}
    assert (found["tags"], list(found["unavailable"])) == (values, ["tier"])
    assert refusal(ask(ONE, tags="spend,tier")) == refusal(ask(ONE, business_date="2024-01-01"))
    assert refusal(ask(ONE, tags="tier")) == (409, "no_result")
    batch = ask("entities/customer/tags", {"ids": ["2", "02", "99"], "tags": ["spend"]})[1]["entities"]
    assert [(each["known"], each["tags"]["spend"]) for each in batch] == [(True, 80), *[(False, None)] * 2]


def test_ids_keep_every_digit_and_decimals_lose_nothing(shop, call):
    shop.load("customer,owed\n007,12345678901234567890.10\n7,1.00\na/b é,2.50\n", "texts")
    shop.load("customer,n\n9007199254740993,9007199254740993\n9007199254740992,1\n", "large")
    large = made("list", "n", source="large", entity=CUSTOMER | {"type": "account"}, field="n")
    owed = made("list", "owed", source="texts", entity=CUSTOMER, field="owed")
    apply(shop, owed, large, audience(when=when("n", "gt", 1)))
    for code in ("owed", "n", "buyers"):
        shop.run(code)
    ask = call()
    found = [ask(f"entities/customer/{id}/tags")[1]["tags"]["owed"] for id in ("007", "7", "a%2Fb%20é")]
    assert found == ["12345678901234567890.10", "1.00", "2.50"]
    assert ask("entities/account/9007199254740993/tags")[1]["tags"] == {"n": "9007199254740993"}
    assert ask(MEMBERS)[1]["ids"] == ["9007199254740993"]
    assert [ask(f"{MEMBERS}/900719925474099{end}")[1]["member"] for end in (2, 3)] == [False, True]


def test_pages_stay_on_one_result_and_a_backfill_is_never_served(buying, call):
    first = (ask := call())(MEMBERS, limit=2)[1]
    buying.load(ORDERS.replace("3,2024-03-05,80,jam\n", ""))
    run_both(buying, NEXT_DAY)
    run_both(buying, DAY - timedelta(2))
    rest = ask(MEMBERS, cursor=first["next_cursor"])[1]
    assert (first["ids"], rest["ids"], rest["next_cursor"]) == (["1", "2"], ["3"], None)
    assert (rest["business_date"], ask(MEMBERS)[1]["ids"]) == ("2024-03-10", ["1", "2", "6"])
    page = ask(CHANGES, since=DAY, limit=1)[1]
    assert (page["joined"], page["left"], page["total"]) == ([], ["3"], 2)
    assert ask(CHANGES, cursor=page["next_cursor"])[1]["joined"] == ["6"]
    assert refusal(ask(CHANGES, cursor=first["next_cursor"])) == refusal(ask(CHANGES)) == (422, "invalid")
    assert ask(CHANGES, since=NEXT_DAY)[1]["total"] == 0
    assert refusal(ask(CHANGES, since="2024-03-09")) == (409, "no_result")


def test_a_key_reads_what_its_maker_may_at_each_request(buying, call, visitor, owner):
    ask, spend = call(visitor), buying.dataset("spend")
    assert (refusal(ask(ONE, tags="spend")), refusal(ask(MEMBERS))) == ((403, "forbidden"),) * 2
    assert call()(ONE)[1]["tags"]["spend"] == 150
    some = Limits.of(condition=parse_condition(when("id", "gt", 1)))
    for dataset in (spend, buying.dataset("buyers")):
        access.grant(owner, dataset, visitor, Action.READ, some)
    assert (ask(ONE)[0], ask(ONE.replace("1", "3"))[1]["tags"]) == (403, {"spend": 80})
    assert (ask(MEMBERS)[1]["ids"], ask(MEMBERS)[1]["total"]) == (["2", "3"], 2)
    access.grant(owner, spend, visitor, Action.READ, Limits.of(["id"]))
    assert ask(ONE, tags="spend")[0] == 403
    access.revoke(owner, buying.dataset("buyers"), visitor, Action.READ)
    assert ask(MEMBERS)[0] == 403
    visitor.is_active = False
    visitor.save()
    assert refusal(ask(MEMBERS)) == (401, "unauthorized")


def test_a_row_that_a_grant_hides_never_passes_for_none(buying, call, visitor, owner):
    def allow(code, *test):
        limits = Limits.of(condition=parse_condition(when(*test)))
        access.grant(owner, buying.dataset(code), visitor, Action.READ, limits)

    def value(tag, id):
        status, found = ask(f"entities/customer/{id}/tags", tags=tag)
        return found["tags"][tag] if status == 200 else (status, found)

    apply(buying, LIKES)
    buying.run("likes")
    ask = call(visitor)
    allow("buyers", "id", "in", [2, 5])
    allow("top", "id", "gt", 1)
    allow("spend", "value", "lt", 100)
    allow("likes", "value", "eq", "mug")
    assert [ask(f"{MEMBERS}/{id}")[1]["member"] for id in (2, 5)] == [True, False]
    assert ask(f"{MEMBERS}/1") == ask(f"{MEMBERS}/99")
    assert (value("top", 2), value("top", 99), value("spend", 2)) == (40, None, 80)
    assert (value("top", 1), value("spend", 1)) == (value("top", 0), value("spend", 99))
    batch = ask("entities/customer/tags", {"ids": ["2", "1"], "tags": ["top"]})
    refused = (ask(f"{MEMBERS}/1"), value("top", 1), value("spend", 1), value("likes", 1), batch)
    assert set(map(refusal, refused)) == {(403, "forbidden")}


def test_a_key_has_a_scope_a_rate_and_an_end(buying, call, time_machine):
    time_machine.move_to(timezone.now().replace(second=45), tick=False)
    ask = call(abilities=["tags", "membership"], per_minute=4, jobs=[buying.job("top")])
    assert ask(ONE)[1]["tags"] == {"top": 100}
    statuses = [ask(*each)[0] for each in ([f"{ONE}"], [MEMBERS], [f"{MEMBERS}/1"], [ONE])]
    assert (statuses, ask.last["Retry-After"]) == ([200, 403, 404, 429], "15")
    time_machine.shift(15)
    assert ask(ONE, tags="spend")[0] == 404
    time_machine.shift(timedelta(days=30))
    assert "expired" in ask(ONE)[1]["message"]


def test_a_run_is_started_and_its_state_read(buying, call, visitor):
    status, run = (ask := call())("jobs/activity/runs", {"business_date": "2024-03-11"})
    assert (status, run["state"], run["finished"]) == (202, "queued", False)
    Attempt.claim(run["id"]).execute()
    assert ask(f"runs/{run['id']}")[1]["state"] == "succeeded"
    assert ask.client.post("/api/v1/jobs/activity/runs", b"", "application/json").status_code == 202
    for body in ({"business_date": "2999-01-01"}, {"parameters": {"p": "1"}}, {"date": "2024-03-11"}):
        assert refusal(ask("jobs/activity/runs", body)) == (422, "invalid")
    assert call(visitor)("jobs/activity/runs", {})[0] == 403
    assert call(jobs=[buying.job("buyers")])(f"runs/{run['id']}")[0] == 404


def test_every_error_is_json(shop, call, client, monkeypatch):
    ask, batch = call(), "entities/customer/tags"
    asked = [["nowhere"], [""], [ONE], [ONE, {}], [batch, "{"], [batch, {"ids": [1]}], [f"runs/{2**64}"]]
    assert [ask(*each)[0] for each in asked] == [404, 404, 404, 405, 400, 422, 422]
    assert ask(batch, {"ids": [1]})[1]["message"] == "ids.0: Input should be a valid string."
    for headers in ({}, {"Authorization": "Bearer tl_é"}):
        assert client.get(f"/api/v1/{ONE}", headers=headers).json()["error"] == "unauthorized"
    monkeypatch.setattr(lookups, "tags_of", lambda *_: 1 / 0)
    ask.client.raise_request_exception = False
    assert refusal(ask(ONE)) == (500, "server_error")
    assert "://" not in client.get("/api/v1/docs").text
    assert "/api/v1/runs/{run_id}" in client.get("/api/v1/openapi.json").json()["paths"]


def test_a_key_is_shown_once_with_a_request_that_works_and_can_be_revoked(buying, browse, client, teammate):
    own, page = browse(buying.user), "/p/shop/settings/api-keys/"
    form = {"name": "Mail", "abilities": ["tags"], "days": 30, "per_minute": 9}
    header, url = re.search(
        r"curl -H 'Authorization: (.*)' (\S*)<", unescape(own.post(f"{page}new/", form).text)
    ).groups()
    assert client.get(url, headers={"Authorization": header}).json()["tags"]["spend"] == 150
    assert header[-20:] not in own.get(page).text + str(Key.objects.values().get())
    revoke = f"{page}{Key.objects.get().pk}/revoke/"
    assert (browse(teammate).post(revoke).status_code, own.post(revoke).status_code) == (404, 302)
    assert client.get(url, headers={"Authorization": header}).status_code == 401

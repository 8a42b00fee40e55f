from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tags.explaining import profiles, services
from tags.explaining.stored import Inquiry
from tests.tags.support import (
    BASE,
    CONSENT,
    CUSTOMER,
    EVERYONE,
    LIKES,
    METRICS,
    ORDERS,
    TIER,
    apply,
    ids,
    made,
    when,
)
from tests.workshop import DAY, activity, audience, tag, workflow
from workbench.engine.budget import Budget
from workbench.engine.conditions import parse_condition
from workbench.projects import access
from workbench.projects.limits import Limits

GOOD = {"all": [when("tier", "in", ["vip", "loyal"]), when("orders_7", "lt", 3)]}


def inquiry(shop, id):
    return Inquiry(shop.user, shop.project, "customer", str(id), Budget())


def why(shop, id, code="buyers", by=None):
    return services.explain(inquiry(shop, id), code, read_by=by and by.run)


def told(reasons):
    return [
        line
        for each in reasons
        for line in (" | ".join(filter(None, (each.truth, each.text, each.fact))), *told(each.reasons))
    ]


@pytest.fixture
def chosen(tagged):
    apply(tagged, TIER, audience(when=GOOD))
    tagged.run("tier")
    assert ids(tagged) == [2, 3]
    return tagged


def test_why_unfolds_from_the_audience_to_the_rows_that_were_read_whatever_has_changed_since(chosen):
    chosen.load(ORDERS + "2,2024-03-09,999,tea\n")
    longer = activity(metrics=[each | {"window": 90} for each in METRICS])
    apply(chosen, longer, TIER | {"default": "other"}, tag(metric="top"))
    chosen.run()

    member = why(chosen, 2)
    assert (member.answer, member.day, member.warnings) == ("In buyers", DAY, [])
    assert told(member.reasons) == [
        "Yes | All of these",
        "Yes | tier is one of vip, loyal | tier is loyal",
        "Yes | orders_7 is less than 3 | orders_7 is 2",
    ]
    tier = why(chosen, 2, "tier", member)
    assert tier.warnings == ["tier has changed since. This is how revision 1 made the result."]
    assert told(tier.reasons)[::2] == ["No | Layer 1: vip", "Yes | Layer 2: loyal"]
    spend = why(chosen, 2, "spend", tier)
    assert (spend.answer, len(spend.warnings)) == ("spend is 80", 2)
    assert told(spend.reasons) == [
        "Sum of amount in orders",
        "Previous 7 days, by day: 2024-03-04 to 2024-03-10",
    ]
    assert [row[2:] for row in spend.rows.values] == [(40, "jam"), (40, "tea")]


def test_why_not_names_what_keeps_each_entity_out(tagged):
    tagged.load("customer\n4\n", "listed")
    rule = audience(
        when=when("spend", "lt", 100),
        exclude=[{"list": "listed", "field": "customer"}],
        split={"holdout": 99.9},
    )
    apply(tagged, CONSENT, EVERYONE | {"suppress": when("consent", "eq", False)}, rule)
    tagged.run("consent")
    assert ids(tagged) == []
    found = {id: why(tagged, id) for id in (1, 2, 3, 4, 5, "05")}
    assert {id: next(r.text for r in each.reasons if r.truth != "Yes") for id, each in found.items()} == {
        1: "spend is less than 100",
        2: "Not suppressed by this rule of the entity type",
        3: "Not suppressed by this rule of the entity type",
        4: "Not in the list listed",
        5: "Not among the 99.9% who are held out at random",
        "05": "In the population, which is every ID in people",
    }
    assert found[5].answer == "Not in buyers: held out"
    assert found[5].reasons[1].fact == "spend is 0, since there is nothing to count"
    assert not any(each.warnings for each in found.values())


def test_every_method_explains_itself(tagged):
    keyed = {"kind": "dataset", "entity": CUSTOMER}
    query = "SELECT customer, count(*) AS n FROM orders GROUP BY customer"
    tags = [
        made("bands", "band", tag="spend", edges=[50, 100, 500], labels=list("abcd")),
        made("bands", "half", tag="spend", quantiles=2),
        made("formula", "mean", formula="spend / orders_7"),
        LIKES,
        CONSENT,
        keyed | {"code": "mapped", "method": "mapping", "source": "people"},
        keyed | {"code": "queried", "method": "sql", "sql": query},
    ]
    views = (
        tag(code="agreed", dataset="mapped", metric="consent"),
        tag(code="n", dataset="queried", metric="n"),
    )
    apply(tagged, *tags, *views, workflow({"id": "banding", "job": "band"}))
    for code in ("nightly", *(each["code"] for each in tags[1:])):
        assert tagged.run(code).state == "succeeded"
    found = {
        code: why(tagged, 1, code) for code in ("band", "half", "mean", "likes", "consent", "agreed", "n")
    }
    assert [each.warnings for each in found.values()] == [[]] * 7
    assert [each.text for each in found["band"].reasons] == [
        "spend is greater than or equal to 100",
        "spend is less than 500",
    ]
    assert "band 2: 50% to 100% of them lie below" in found["half"].how
    assert (found["mean"].answer, told(found["mean"].reasons)) == (
        "mean is 50",
        ["spend is 150", "orders_7 is 3"],
    )
    assert (found["likes"].answer, len(found["likes"].rows.values)) == ("likes is mug, tea", 3)
    assert found["consent"].rows.values == found["agreed"].rows.values == [(1, True)]
    assert (found["n"].code, len(found["n"].rows.values)) == (query, 3)


def test_what_the_viewer_may_not_read_is_said_and_never_taken_for_no_value(chosen, visitor):
    def allow(code, **limits):
        access.grant(chosen.user, chosen.dataset(code), visitor, access.Action.READ, Limits.of(**limits))

    guest = chosen.by(visitor)
    with pytest.raises(access.Forbidden):
        why(guest, 2)
    allow("buyers")
    allow("orders_7", condition=parse_condition(when("id", "eq", 3)))
    assert [each.truth for each in why(guest, 2).reasons[0].reasons] == ["Not shown", "Not shown"]
    assert [each.truth for each in why(guest, 3).reasons[0].reasons] == ["Not shown", "Yes"]
    allow("spend")
    closed = why(guest, 1, "spend")
    assert (closed.rows, "no “read” permission" in closed.warnings[0]) == (None, True)
    allow(
        "orders",
        columns=["customer", "day", "product"],
        condition=parse_condition(when("product", "eq", "tea")),
    )
    part = why(guest, 1, "spend")
    assert part.rows.values == [(1, date(2024, 3, 9), "tea")]
    assert part.warnings == [
        "Your grant is for some rows of shop.orders, so others may have counted.",
        "Your grant leaves out amount.",
    ]


def test_history_joins_the_dates_that_say_the_same(tagged):
    for day in (8, 9, 11):
        tagged.run(day=date(2024, 3, day))
    spells = profiles.history(inquiry(tagged, 1), tagged.dataset("spend"))
    assert [(each.first.day.day, each.last.day.day, each.last.text) for each in spells] == [
        (10, 11, "150"),
        (9, 9, "100"),
        (8, 8, "No value"),
    ]


@pytest.mark.parametrize(("id", "other"), [("007", "7"), ("9007199254740993", "9007199254740992")])
def test_an_id_is_found_digit_for_digit_from_the_grid_and_the_search_box(shop, browse, id, other):
    shop.load(f"customer,day,amount\n{id},2024-03-09,4321\n{other},2024-03-09,0\n")
    apply(shop, *BASE, audience())
    shop.run()
    shop.run("buyers")
    client, page = browse(shop.user), reverse("entity_search", args=["shop", "customer"])
    assert f'{page}?why=buyers&amp;date={DAY}&amp;id={id}"' in client.get("/p/shop/audiences/buyers/").text
    assert f'{page}?id={id}"' in client.get("/search/", {"q": id}).text
    assert "spend is 4,321" in client.get(page, {"id": id, "why": "buyers"}).text
    assert "Not in buyers" in client.get(page, {"id": other, "why": "buyers"}).text
    assert "4,321" in client.get(f"{page}profile/", {"id": id}).text
    assert (
        "no result for 2024-03-11" in client.get(page, {"id": id, "why": "buyers", "date": "2024-03-11"}).text
    )


def test_an_entitys_page_asks_no_more_for_more_tags_and_keeps_each_tags_grant(tagged, visitor):
    def page(user):
        with CaptureQueriesContext(connection) as asked:
            found = profiles.tags(Inquiry(user, tagged.project, "customer", "1", Budget()), None)
        return {entry.dataset.code: entry.text or entry.problem for entry in found}, len(asked)

    page(tagged.user)
    before, queries = page(tagged.user)
    assert before == {"spend": "150", "orders_7": "3", "top": "100", "last": "2024-03-10"}
    tagged.publish(tag(code="again"))
    assert page(tagged.user) == (before | {"again": "150"}, queries)
    others = Limits.of(condition=parse_condition(when("id", "eq", 2)))
    access.grant(tagged.user, tagged.dataset("top"), visitor, access.Action.READ)
    access.grant(tagged.user, tagged.dataset("spend"), visitor, access.Action.READ, others)
    seen = page(visitor)[0]
    assert seen["top"] == "100"
    assert "not among them" in seen["spend"]
    assert "no “read” permission" in seen["again"]

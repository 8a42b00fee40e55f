from datetime import date

import pytest

from scheduling import jobs
from scheduling.lineages.sight import Sight
from tags.tagging import rfm, services
from tests.tags.support import (
    CONSENT,
    CUSTOMER,
    EVERYONE,
    LIKES,
    TIER,
    apply,
    backfill,
    made,
    result,
    rules,
    when,
)
from tests.workshop import activity, audience, definition, tag
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError

CASES = [
    (TIER, [(1, "vip"), (2, "loyal"), (3, "loyal"), (4, "regular")], "spend.value"),
    (rules((True, when("last", "lt", "${yyyy-MM-dd-30}"))), [(4, True)], "last.value"),
    (made("bands", tag="spend", edges=[50, 150]), [(1, 3), (2, 2), (3, 2), (4, 1)], "spend.value"),
    (
        made("bands", tag="top", edges=[80], labels=["low", "high"]),
        [(1, "high"), (2, "low"), (3, "high")],
        "top.value",
    ),
    (made("bands", tag="spend", quantiles=4), [(1, 4), (2, 2), (3, 2), (4, 1)], "spend.value"),
    (
        made("formula", formula="Spend / orders_7"),
        [(1, 50.0), (2, 40.0), (3, 80.0)],
        "orders_7.value spend.value",
    ),
    (LIKES, [(1, "mug"), (1, "tea"), (2, "jam"), (2, "tea"), (3, "jam"), (4, "tea")], "orders.product"),
    (
        LIKES | {"top": 1, "sum": "amount", "window": 7},
        [(1, "tea"), (2, "jam"), (3, "jam")],
        "orders.product",
    ),
    (CONSENT, [(1, True), (2, False), (3, None), (4, True), (5, True)], "people.consent"),
]


def test_each_method_gives_its_rows_on_both_engines_and_has_its_page_and_lineage(tagged, browse):
    client = browse(tagged.user)
    for at, (data, expected, sources) in enumerate(CASES):
        job = tagged.publish(data | {"code": f"case_{at}"})
        for engine in (Engine.PANDAS, Engine.DUCKDB):
            assert result(tagged, job.code, engine=engine) == expected, data
        flows = [flow for flow in Sight(tagged.user).flows_of(job) if flow[3] == "value"]
        assert {f"{flow[0]}.{flow[1]}"[5:] for flow in flows} == set(sources.split())
        assert client.get(job.get_absolute_url()).status_code == 200
    draft = jobs.save_draft(tagged.user, tagged.project, definition(TIER), jobs.NEW)
    assert "It is a draft" in client.get(draft.get_absolute_url()).text
    assert "case_8" in client.get(draft.get_absolute_url().removesuffix("tier/")).text


def test_a_mistake_is_named_with_its_place(tagged):
    apply(
        tagged,
        LIKES,
        activity(code="products", entity={"type": "product", "field": "product"}),
        tag(code="sold", dataset="products"),
    )
    for data, message in [
        (made("guess"), "method: “guess” is not a method"),
        (rules(("a", when("nope", "gt", 1))), r"layers\[0\].when: .*nope"),
        (rules(("a", when("orders", "gt", 1))), "orders is not a tag"),
        (rules(("a", when("spend", "gt", 1)), ("b", when("sold", "gt", 1))), "types cannot be mixed"),
        (rules(("a", when("orders_7", "eq", 0))), "population is required.*every ID seen in orders"),
        (made("bands", tag="spend", edges=[5, 5]), r"edges\[1\]: Edges ascend"),
        (made("bands", tag="spend", edges=["many"]), r"edges\[0\]: “many” is not a number"),
        (made("bands", tag="spend", quantiles=3, labels=["a"]), "give 3 labels"),
        (made("formula", formula="upper(likes)"), "formula: likes gives each entity several values"),
        (made("formula", formula="spend +"), "formula: "),
        (made("formula", formula="1"), "Name at least one tag"),
        (
            made("list", source="orders", entity=CUSTOMER | {"field": "product"}, value=1),
            "IDs of customer are integer",
        ),
        (TIER | {"lookup": "nope"}, "lookup: There is no lookup table"),
        (tag(schedule={"at": "01:00"}), "schedule: .*leave this out"),
    ]:
        with pytest.raises(UserError, match=message):
            tagged.publish(data)


def test_a_relative_date_moves_with_the_business_date(tagged):
    tagged.publish(rules(("quiet", when("last", "lt", "${yyyy-MM-dd-5}"))))
    assert result(tagged, "made") == [(4, "quiet")]
    assert result(tagged, "made", date(2024, 3, 11)) == [(3, "quiet"), (4, "quiet")]
    assert tagged.job("made").runs.last().follows_date


def test_a_list_reports_unknown_ids_and_refuses_two_values_for_one(tagged):
    tagged.load("customer,level\n1,a\n1,a\n5,b\n,c\n9007199254740993,c\n", "levels")
    tagged.publish(made("list", source="levels", entity=CUSTOMER, field="level"))
    assert result(tagged, "made") == [(1, "a"), (5, "b"), (9007199254740993, "c")]
    assert "2 IDs: “5”, “9007199254740993”" in tagged.dataset("made").versions.last().report[1]
    tagged.publish(EVERYONE)
    assert "1 ID: “9007199254740993”" in tagged.run("made").written.get().report[1]
    tagged.load("customer,level\n1,a\n1,b\n", "levels")
    assert "differing values to 1 ID: “1”" in tagged.run("made").error


def test_a_tag_in_use_cannot_be_retired_and_a_retired_one_cannot_be_used(tagged):
    apply(tagged, TIER, users := audience(when=when("tier", "eq", "vip")))
    assert backfill(tagged, "activity") == [(code, "succeeded") for code in ("activity", "tier", "buyers")]
    assert backfill(tagged, "spend") == [(code, "succeeded") for code in ("spend", "tier", "buyers")]
    with pytest.raises(UserError, match=r"would break shop\.buyers"):
        apply(tagged, TIER | {"status": "retired"})
    with pytest.raises(UserError, match=r"is used by shop\.buyers"):
        services.set_retired(tagged.user, tagged.job("tier"), True)
    apply(tagged, TIER | {"status": "retired"}, audience())
    assert len(tagged.rows("tier")) == 4
    assert tagged.job("tier").timetable is None
    assert backfill(tagged, "activity") == [("activity", "succeeded"), ("buyers", "succeeded")]
    with pytest.raises(UserError, match="tier is retired"):
        tagged.publish(users)
    services.set_retired(tagged.user, tagged.job("tier"), False)
    assert tagged.publish(users).dependencies.get().upstream.code == "tier"


def test_a_tag_of_another_project_serves_if_its_entity_type_has_the_same_code(tagged):
    other = tagged.elsewhere(tagged.user, "other")
    other.publish(made("formula", formula='"shop.spend" * 2'))
    assert result(other, "made") == [(1, 300), (2, 160), (3, 160), (4, 0)]


def test_rfm_is_published_whole_or_not_at_all(tagged):
    order = rfm.Rfm.parse(
        {"source": "orders", "date": {"field": "day"}, "entity": CUSTOMER, "amount": "amount", "bands": 2}
    )
    tagged.load(code="other_segment")
    with pytest.raises(UserError, match="is taken"):
        rfm.publish(tagged.user, tagged.project, order.model_copy(update={"code": "other"}))
    assert not tagged.project.jobs.filter(code__startswith="other").exists()
    tagged.publish(EVERYONE)
    rfm.publish(tagged.user, tagged.project, order)
    backfill(tagged, "rfm")
    assert tagged.rows("rfm_segment") == [
        (1, "Champions"),
        (2, "Loyal"),
        (3, "Hibernating"),
        (4, "Hibernating"),
    ]

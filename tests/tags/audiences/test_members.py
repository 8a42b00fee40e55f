from collections import Counter
from dataclasses import astuple
from datetime import date

import pytest

from tags.audiences import services
from tests.tags.support import CONSENT, EVERYONE, LIKES, METRICS, TIER, apply, ids, when
from tests.workshop import DAY, activity, audience, definition
from workbench.catalog import reading
from workbench.engine.conditions import parse_condition
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.plan import Join
from workbench.engine.trees import bottom_up
from workbench.projects import access
from workbench.projects.access import Forbidden
from workbench.projects.limits import Limits

LISTED = {"list": "listed", "field": "customer"}


def evaluate(shop, *arguments, **changes):
    return services.evaluate(shop.user, shop.project, definition(audience(**changes)), *arguments)


def members(shop, *arguments, **changes):
    return sorted(id for (id,) in rows(evaluate(shop, *arguments, **changes).members().plan))


def test_of_several_values_any_may_pass_a_test_and_none_may_pass_its_negation(tagged):
    tagged.publish(LIKES)
    tagged.run("likes")
    assert members(tagged, when=when("likes", "in", ["mug", "jam"])) == [1, 2, 3]
    assert members(tagged, when={"all": [when("likes", "eq", "tea"), when("likes", "eq", "jam")]}) == [2]
    assert members(tagged, when=when("likes", "ne", "tea")) == [3]
    tagged.publish(EVERYONE)
    assert members(tagged, when=when("likes", "empty")) == [5]
    tagged.publish(LIKES | {"top": 1})
    assert members(tagged, when=when("likes", "in", ["mug", "tea"])) == [1, 2, 4]


def test_included_ids_are_added_and_excluded_ones_removed(tagged):
    tagged.load("customer\n2\n2\n9\n\n", "listed")
    tagged.publish(audience(code="big", when=when("spend", "gt", 100)))
    tagged.run("big")
    assert members(tagged, include=[LISTED], exclude=[{"audience": "big"}]) == [2, 3, 9]
    assert members(tagged, when=None, include=[{"audience": "big"}]) == [1]
    with pytest.raises(UserError, match="entity: Say which entity type"):
        members(tagged, when=None, include=[LISTED], entity="custmer")
    tagged.load("customer\n002\n", "listed")
    with pytest.raises(UserError, match="IDs of listed are text, but those of spend are integer"):
        members(tagged, exclude=[LISTED])
    assert members(tagged, when=None, include=[LISTED], entity="customer") == ["002"]


def test_a_split_is_stable_and_its_hold_out_is_not_exported_or_reached_through_another(tagged):
    tagged.load("customer\n" + "\n".join(map(str, range(1000))), "listed")
    everyone = audience(when=None, include=[LISTED], entity="customer")
    halves = [{"name": "a", "percent": 50}, {"name": "b", "percent": 50}]
    tagged.publish(everyone | {"split": {"holdout": 10, "groups": halves}})
    served, groups = ids(tagged), dict(tagged.rows("buyers_groups"))
    assert served == [id for id, group in groups.items() if group != "holdout"]
    assert Counter(groups.values()) == pytest.approx({"holdout": 100, "a": 450, "b": 450}, abs=40)
    assert ids(tagged, day=date(2024, 3, 11), engine=Engine.DUCKDB) == served
    assert dict(tagged.rows("buyers_groups")) == groups
    assert members(tagged, code="rest", when=None, include=[LISTED], exclude=[{"audience": "buyers"}]) == []
    assert members(tagged, code="same", when=None, include=[{"audience": "buyers"}]) == served


def test_the_count_tells_each_conditions_effect(tagged):
    apply(tagged, CONSENT, EVERYONE | {"suppress": when("consent", "eq", False)})
    tagged.run("consent")
    found = evaluate(tagged, when={"all": [when("top", "ge", 50), when("spend", "lt", 500)]})
    count = found.count()
    assert (count.members, count.entities, found.reader.day) == (1, 5, DAY)
    assert astuple(count.effects["when", "all", 0]) == (2, 2, 2, 1)
    assert astuple(count.effects["suppress",]) == (1, 1, 1, 0)


def test_tags_of_one_dataset_need_no_join(tagged):
    plan = evaluate(tagged, when={"all": [when("top", "ge", 50), when("spend", "lt", 100)]}).members().plan
    assert rows(plan) == [(3,)]
    assert not any(isinstance(node, Join) for node in bottom_up(plan))


def test_a_result_that_is_missing_or_closed_is_an_error(tagged, visitor):
    apply(tagged, TIER, audience(when=when("tier", "eq", "vip")))
    assert "shop.tier has no result" in tagged.run("buyers").error
    tagged.run("tier")
    tagged.run(day=(later := date(2024, 3, 11)))
    assert "shop.tier has no result for 2024-03-11" in tagged.run("buyers", later).error
    both = {"all": [when("tier", "eq", "vip"), when("top", "gt", 0)]}
    with pytest.raises(reading.NoRows, match="tier has no result for 2024-03-11"):
        members(tagged, later, when=both)
    assert evaluate(tagged, when=both).reader.day == DAY
    with pytest.raises(Forbidden):
        members(tagged.by(visitor), DAY)


def test_a_count_reads_only_what_the_users_grants_leave(tagged, visitor):
    def allow(code, **limits):
        access.grant(tagged.user, tagged.dataset(code), visitor, access.Action.READ, Limits.of(**limits))

    both = {"all": [when("spend", "gt", 0), when("top", "gt", 0)]}
    allow("spend")
    allow("top", condition=parse_condition(when("id", "ge", 2)))
    assert members(tagged.by(visitor), when=both) == [2, 3]
    allow("top", columns=["id"])
    with pytest.raises(UserError, match="which a grant leaves out"):
        evaluate(tagged.by(visitor), when=both).count()


def test_a_sum_that_becomes_a_maximum_is_no_longer_zero_over_no_rows(tagged):
    tagged.publish(EVERYONE)
    assert members(tagged, when=when("spend", "lt", 50)) == [4, 5]
    tagged.publish(activity(metrics=[METRICS[0] | {"function": "max"}, *METRICS[1:]]))
    tagged.run()
    assert members(tagged, when=when("spend", "lt", 50)) == [2]

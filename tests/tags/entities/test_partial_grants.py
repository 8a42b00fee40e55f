"""A row that a grant hides must never pass for an entity with no value."""

import pytest

from tags.audiences import services as audiences
from tags.tagging import services as tags
from tests.tags.support import BASE, EVERYONE, LIKES, ORDERS, TIER, apply, made, rules, when
from tests.workshop import DAY, audience, definition
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.projects import access
from workbench.projects.limits import WHOLE, Limits


def allow(shop, code, user, test=None):
    limits = Limits.of(condition=parse_condition(test)) if test else WHOLE
    access.grant(shop.user, shop.dataset(code), user, access.Action.READ, limits)


def test_a_tag_is_refused_where_hidden_rows_would_change_a_value(tagged, visitor):
    def values(data):
        return rows(tags.evaluate(visitor, tagged.project, definition(data), DAY).rows().plan)

    def refused(data):
        with pytest.raises(UserError, match="only some rows of spend"):
            values(data)

    allow(tagged, "spend", visitor, when("id", "eq", 2))
    allow(tagged, "top", visitor)
    allow(tagged, "people", visitor)
    assert values(TIER) == [(2, "loyal")]
    refused(rules(("vip", when("spend", "ge", 100)), ("other", when("top", "gt", 0))))
    refused(made("formula", formula="spend + top"))
    refused(made("bands", tag="spend", quantiles=2))
    tagged.publish(EVERYONE)
    refused(TIER)
    refused(made("bands", tag="spend", edges=[100]))


def test_a_tag_that_its_runs_could_read_only_in_part_is_not_published(tagged):
    other = tagged.elsewhere(tagged.user, "other")
    other.load(ORDERS)
    apply(other, *BASE[:2])
    allow(other, "spend", tagged.project.service_account, when("id", "eq", 2))
    with pytest.raises(UserError, match=r"only some rows of other\.spend"):
        tagged.publish(rules(("vip", when("other.spend", "ge", 100)), ("rest", when("top", "gt", 0))))


def test_each_count_is_of_what_its_reader_may_read_just_then(tagged, visitor):
    def count(user):
        return audiences.evaluate(user, tagged.project, definition(audience())).count().members

    assert count(tagged.user) == 3
    allow(tagged, "spend", visitor, when("id", "gt", 1))
    assert (count(visitor), count(tagged.user)) == (2, 3)
    access.revoke(tagged.user, tagged.dataset("spend"), visitor, access.Action.READ)
    with pytest.raises(access.Forbidden):
        count(visitor)
    tagged.load(ORDERS.replace("3,2024-03-05,80,jam\n", ""))
    tagged.run()
    assert count(tagged.user) == 2


def test_nobody_is_said_to_lack_one_of_several_values_that_a_grant_hides(tagged, visitor):
    def members(op):
        wanted = definition(audience(when=when("likes", op, "tea")))
        return rows(audiences.evaluate(visitor, tagged.project, wanted).members().sort("id").plan)

    tagged.publish(LIKES)
    tagged.run("likes")
    allow(tagged, "likes", visitor, when("value", "eq", "mug"))
    assert members("eq") == []
    with pytest.raises(UserError, match="only some rows of likes"):
        members("ne")

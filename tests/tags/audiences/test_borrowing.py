"""Another project's suppression rule is never left behind."""

import pytest

from tests.tags.support import CONSENT, apply, ids, made, when
from tests.workshop import audience, entity, tag
from workbench.engine.errors import UserError

REFUSAL = "draws on the project shop, whose suppression rule for customer"
THEIRS = audience(when=when("shop.spend", "gt", 0))


@pytest.fixture
def other(tagged):
    apply(tagged, CONSENT, audience())
    tagged.run("consent")
    return tagged.elsewhere(tagged.user, "other")


def test_an_audience_that_would_ignore_it_is_refused_however_it_draws_on_the_project(tagged, other):
    tagged.publish(entity(suppress=when("consent", "eq", False)))
    other.publish(made("formula", formula='"shop.spend" * 2'))
    other.publish(tag(code="shown", dataset="shop.activity", metric="spend"))
    own = (audience(when=when(code, "gt", 0)) for code in ("made", "shown"))
    for each in (THEIRS, audience(when=None, include=[{"audience": "shop.buyers"}]), *own):
        with pytest.raises(UserError, match=REFUSAL):
            other.publish(each)


def test_a_new_rule_stops_it_until_its_own_project_has_that_rule_too(tagged, other):
    other.publish(THEIRS)
    assert ids(other) == [1, 2, 3]
    tagged.publish(entity(suppress=when("consent", "eq", False)))
    assert other.dataset("buyers").versions.get().withdrawn
    assert REFUSAL in other.run("buyers").error
    with pytest.raises(UserError, match=REFUSAL):
        other.publish(entity(suppress=when("shop.consent", "eq", True)))
    other.publish(
        entity(suppress={"any": [when("shop.spend", "gt", 999), when("shop.consent", "eq", False)]})
    )
    assert ids(other) == [1]

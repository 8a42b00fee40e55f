from tags.entities.tag_conditions import offer_tags, tag_choices, tags_in_words
from tests.tags.support import when
from tests.workshop import tag
from workbench.engine.conditions import parse_condition
from workbench.projects.access import Action
from workbench.ui.conditions import ConditionField


def test_the_builder_offers_by_name_the_tags_that_one_may_read(
    tagged, visitor, django_assert_max_num_queries
):
    tagged.publish(tag(code="last", metric="last", name="Last order", category="Life cycle"))
    tagged.publish(tag(code="top", metric="top", status="retired"))
    choices = tag_choices(tagged.user, tagged.project, "customer")
    assert [each.reference for each in choices] == ["last", "orders_7", "spend"]
    with django_assert_max_num_queries(0):
        offer_tags(field := ConditionField(), choices)
    assert field.widget.details["last"]["group"] == "Life cycle"
    assert tag_choices(tagged.user, tagged.project, "shop") == tag_choices(visitor, tagged.project) == []

    dates = [when("last", "lt", "${yyyy-MM-dd-90}"), when("shop.last", "gt", "${yyyy-MM-dd-1}")]
    said = tags_in_words(
        parse_condition({"any": dates}), tag_choices(visitor, tagged.project, None, Action.VIEW)
    )
    assert said == "Last order is more than 90 days ago or Last order is within the last 1 day"

import pytest

from scheduling import deleting
from tests.scheduling.logical.tables import dimension, fact, joined
from tests.workshop import activity, canvas
from workbench.engine.errors import UserError


def waits_for(shop, code="activity"):
    return sorted(shop.job(code).dependencies.values_list("upstream__code", "cycle"))


@pytest.fixture
def written(star):
    star.publish(canvas())
    star.publish(canvas(code="tidy", source="people", into="tidied"))
    star.publish(dimension(source="tidied"))
    star.publish(fact(source="sales"))
    return star


def test_a_reader_waits_for_the_writers_of_what_it_joins_even_after_a_change(written):
    written.publish(joined())
    assert waits_for(written) == [("clean", "current"), ("tidy", "current")]
    written.publish(dimension())
    assert waits_for(written) == [("clean", "current")]


@pytest.mark.parametrize(("field", "writer"), [(None, "clean"), ("who", "clean"), ("buyer.town", "tidy")])
def test_a_node_stands_for_the_writer_of_its_field(written, field, writer):
    written.publish(activity(depends=[{"job": "facts", "field": field, "cycle": "previous"}]))
    assert waits_for(written) == [(writer, "previous")]


def test_a_node_follows_its_table_and_keeps_it_from_being_deleted(star):
    star.publish(activity(depends=[{"job": "facts", "field": "buyer.town"}]))
    assert waits_for(star) == []
    star.publish({"kind": "sql", "code": "fill", "sql": "INSERT INTO people VALUES (9, 'Lima', 'x')"})
    assert waits_for(star) == [("fill", "current")]
    star.publish(canvas(code="tidy", source="people", into="tidied"))
    star.publish(dimension(source="tidied"))
    assert waits_for(star) == [("tidy", "current")]
    with pytest.raises(UserError, match="depends on it"):
        deleting.delete_job(star.user, star.job("facts"))


def test_a_wrong_field_and_a_loop_are_refused(written):
    for depends, said in (("facts", "has no field “nope”"), ("clean", "takes no dependency field")):
        with pytest.raises(UserError, match=said):
            written.publish(activity(depends=[{"job": depends, "field": "nope"}]))
    written.publish(canvas(code="first", source="facts", into="once"))
    written.publish(canvas(code="second", source="once", into="twice"))
    with pytest.raises(UserError, match="loop"):
        written.publish(fact(source="twice", fields=["who", "day", "amount"]))

from dataclasses import replace

import pytest

from scheduling import definition_files, deleting
from scheduling.environments import releases, twins
from scheduling.submission import objects, permissions
from scheduling.submission.subject import Submission
from tags.effects.measuring import measure
from tags.explaining.services import explain
from tags.explaining.stored import Inquiry
from tests.scheduling.logical.tables import BUYER, PEOPLE, dimension, fact, joined
from tests.workshop import DAY, SPEND, activity, canvas, definition, tag
from workbench.catalog import reading
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.types import TEXT
from workbench.projects import access, services
from workbench.projects.access import Action
from workbench.projects.limits import Limits
from workbench.projects.models import Role


def test_it_shows_the_chosen_fields_of_its_source_as_that_is_now(star):
    assert star.rows("buyers")[:2] == [(1, "Oslo"), (3, "Rome")]
    star.load("city,id\nLima,x7\n", "people")
    assert star.rows("buyers") == [("x7", "Lima")]
    assert star.dataset("buyers").fields[0].type == TEXT
    assert not star.dataset("buyers").versions.exists()
    star.load("id\nx7\n", "people")
    with pytest.raises(UserError, match="shows “city”"):
        star.rows("buyers")


def test_sql_and_canvases_read_it_by_name(star):
    sql = "CREATE TABLE towns AS SELECT town FROM buyers WHERE id = 3"
    star.publish({"kind": "sql", "code": "script", "sql": sql})
    star.publish(canvas(source="buyers"))
    assert [star.run(code).state for code in ("script", "clean")] == ["succeeded"] * 2
    assert (star.rows("towns"), star.rows("sales")) == ([("Rome",)], star.rows("buyers"))


def test_one_over_results_by_date_has_their_dates(shop):
    shop.build()
    shop.publish(fact(type="aggregate", source="activity", fields=["spend"], associations=[]))
    assert shop.rows("facts", DAY) == [(7,), (11,)]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"source": "buyers"}, "stores no rows of its own"),
        ({"fields": ["nope"]}, "no field “nope”"),
        ({"fields": {"customer": "Day", "day": None}}, "already named"),
        ({"key": ["customer"]}, "not a field of this table"),
        ({"type": "dimension", "associations": []}, "needs a key"),
        ({"associations": [BUYER, BUYER]}, "already named “buyer”"),
        ({"associations": [BUYER | {"dimension": "people"}]}, "not a logical dimension"),
        ({"associations": [BUYER | {"keys": {"who": "town"}}]}, "The key of shop.buyers is id"),
        ({"associations": [BUYER | {"keys": {"day": "id"}}]}, "no match"),
    ],
)
def test_what_does_not_fit_is_refused(star, changes, said):
    with pytest.raises(UserError, match=said):
        star.publish(fact(**changes))


@pytest.mark.parametrize("engine", ["pandas", "duckdb"])
def test_associations_add_fields_and_keep_every_row_once(star, engine):
    star.publish(joined())
    run = star.run(engine=engine)
    assert star.rows("activity") == [(1, 7, "Oslo"), (2, 11, None)]
    assert {each.dataset.code for each in run.inputs.all()} == {"facts", "buyers"}
    star.load(PEOPLE + "1,Kiev,e\n", "people")
    assert "The dimension buyers has 2 rows with id “1”" in star.run(engine=engine).error


def test_associations_are_off_unless_asked_for(star):
    with pytest.raises(UserError, match=r"no field “buyer\.town”"):
        star.publish(joined(associations=False))
    with pytest.raises(UserError, match="no association “seller”, only buyer"):
        star.publish(joined(associations=["seller"]))
    with pytest.raises(UserError, match="not a logical table"):
        star.publish(activity(associations=True))
    assert [each.code for each in star.publish(joined(associations=False, metrics=[SPEND])).inputs()] == [
        "facts"
    ]


def test_a_change_that_breaks_a_reader_is_refused_and_another_reaches_it(star):
    star.publish(joined(associations=["buyer"]))
    for change in (fact(associations=[]), dimension(fields=["id"]), dimension(key=["town"])):
        with pytest.raises(UserError, match="would break"):
            star.publish(change)
    with pytest.raises(UserError, match=r"shop\.facts"):
        deleting.delete_job(star.user, star.job("buyers"))
    star.publish(dimension(code="others", fields={"id": None, "secret": "town"}))
    star.publish(fact(associations=[BUYER | {"dimension": "others"}]))
    star.run()
    assert star.rows("activity")[0] == (1, 7, "a")


def test_a_dump_applies_in_any_order_to_another_project(star):
    star.publish(joined())
    copy = star.elsewhere(star.user, "copy")
    copy.load()
    copy.load(PEOPLE, "people")
    text = definition_files.dump(star.user, star.project).replace("project: shop", "project: copy")
    definition_files.apply(star.user, text.encode())
    copy.run()
    assert copy.rows("activity") == [(1, 7, "Oslo"), (2, 11, None)]


def test_a_reader_needs_the_dimension_too_and_keeps_to_its_grant(star, outsider):
    far = star.elsewhere(outsider, "far")
    wanted, accounts = joined(source="shop.facts"), (outsider, far.project.service_account)
    with pytest.raises(UserError) as refused:
        far.publish(wanted)
    assert "buyers" not in str(refused.value)
    for account in accounts:
        access.grant(star.user, star.dataset("facts"), account, Action.READ)
    with pytest.raises(UserError, match=r"shop\.buyers"):
        far.publish(wanted)
    for account in accounts:
        access.grant(star.user, star.dataset("buyers"), account, Action.READ, Limits(frozenset({"id"})))
    with pytest.raises(UserError, match="may not read “town”"):
        far.publish(wanted)
    far.publish(wanted | {"metrics": [SPEND, {"name": "known", "function": "count", "field": "buyer.id"}]})
    far.run()
    assert far.rows("activity") == [(1, 7, 2), (2, 11, 0)]


def test_a_closed_source_closes_the_table_and_what_is_joined_to_it(star, teammate, outsider):
    far = star.elsewhere(outsider, "far")
    services.set_role(outsider, far.project, star.user, Role.ADMIN)
    far.load(PEOPLE, "people")
    star.publish(dimension(source="far.people"))
    star.publish(joined())
    star.run()
    for code in ("buyers", "activity"):
        with pytest.raises(access.Forbidden):
            reading.read(teammate, star.dataset(code))
    assert reading.read(teammate, star.dataset("facts")).version.rows == 5


def test_a_script_cannot_read_past_its_own_writes_through_a_view(star):
    sql = "INSERT INTO people VALUES (9, 'Lima', 'x'); SELECT * FROM buyers"
    star.publish({"kind": "sql", "code": "script", "sql": sql})
    assert "Read shop.people itself" in star.run("script").error


def test_explanations_and_effects_see_the_joined_rows(star):
    oslo = {"field": "buyer.town", "op": "eq", "value": "Oslo"}
    star.publish(joined(filter=oslo))
    star.publish(tag())
    star.run()
    why = explain(Inquiry(star.user, star.project, "customer", "1", Budget()), "spend")
    assert (why.warnings, "buyer.town" in [each.name for each in why.rows.headings]) == ([], True)
    [line] = measure(star.user, star.project, [definition(joined())], Budget())[0]["tags"]
    assert (line["before"], line["after"]) == (1, 2)


def test_it_is_tried_in_development_and_released(star):
    star.publish(joined())
    twins.add_development(star.user, star.project, with_rows=True)
    dev = replace(star, project=star.project.development)
    dev.publish(dimension(fields={"id": None, "secret": "town"}))
    dev.run()
    assert (dev.rows("activity")[0], star.rows("buyers")[0]) == ((1, 7, "a"), (1, "Oslo"))
    releases.release(star.user, star.project, [each.revision.pk for each in releases.pending(star.project)])
    assert star.rows("buyers")[0] == (1, "a")


def test_the_checks_name_it_and_its_dimension_as_logical_tables(star):
    job = star.publish(joined())
    subject = Submission(star.user, job, job.shown.definition)
    named = [["shop.facts", "Logical table"], ["shop.buyers", "Logical table"]]
    assert [line.cells for line in objects.check(subject).lines] == named
    assert [line.cells[:2] for line in permissions.check(subject).lines][:2] == named

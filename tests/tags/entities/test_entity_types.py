import pytest

from scheduling import definition_files
from scheduling.deleting import delete_job
from scheduling.environments import twins
from tags.entities import populations
from tags.entities.references import tags_in
from tests.tags.support import (
    CONSENT,
    EVERYONE,
    METRICS,
    ORDERS,
    PEOPLE,
    TIER,
    apply,
    ids,
    result,
    rules,
    when,
)
from tests.workshop import Workshop, activity, audience, definition, entity, workflow
from workbench.engine.errors import UserError
from workbench.projects.models import Project

NO_CONSENT = when("consent", "eq", False)
QUIET = audience(when=when("orders_7", "eq", 0))


def test_the_population_that_is_offered_has_every_id_seen_up_to_the_business_date(tagged):
    with pytest.raises(UserError) as refusal:
        tagged.publish(QUIET)
    assert isinstance(refusal.value.findings[0], populations.PopulationRequired)
    offered = populations.offer(tagged.project, tags_in(definition(QUIET).when))
    apply(tagged, QUIET, entity(population=offered.dump()))
    assert ids(tagged) == [4]


def test_a_population_takes_effect_in_what_exists_and_cannot_go_while_it_is_needed(tagged):
    tagged.load(code="customer")
    tagged.publish(TIER)
    tagged.publish(EVERYONE)
    tagged.publish(QUIET)
    assert result(tagged, "tier")[-1] == (5, "regular")
    assert ids(tagged) == [4, 5]
    with pytest.raises(UserError, match=r"would break shop\.buyers.*population is required"):
        tagged.publish(entity())
    with pytest.raises(UserError, match=r"It bears on shop\.tier, shop\.buyers"):
        delete_job(tagged.user, tagged.job("entity__customer"))


def test_suppression_reaches_every_audience_and_leaves_out_those_of_whom_it_is_unknown(tagged):
    apply(tagged, audience(), CONSENT, workflow({"id": "pick", "job": "buyers"}))
    tagged.run("consent")
    assert ids(tagged) == [1, 2, 3]
    tagged.publish(entity(suppress=NO_CONSENT))
    assert {each.upstream.code for each in tagged.job("buyers").dependencies.all()} == {"activity", "consent"}
    assert ids(tagged) == [1]
    assert (tagged.run("nightly").state, tagged.rows("buyers")) == ("succeeded", [(1,)])


def test_an_audience_cannot_slip_into_a_type_whose_suppression_it_has_not_pinned(tagged):
    apply(tagged, audience(), entity(code="member", population=EVERYONE["population"]))
    with pytest.raises(UserError, match="would change from customer to member"):
        tagged.publish(activity(metrics=METRICS, entity={"type": "member", "field": "customer"}))


def test_a_dump_is_applied_to_a_new_project_though_the_suppression_needs_the_population(tagged):
    idle = rules((True, when("orders_7", "eq", 0)), code="idle", default=False)
    apply(tagged, audience(), EVERYONE | {"suppress": when("idle", "eq", True)}, idle)
    text = definition_files.dump(tagged.user, tagged.project)
    assert "entity__" not in text
    assert {each.summary for each in definition_files.apply(tagged.user, text.encode())} == {"unchanged"}
    copy = tagged.elsewhere(tagged.user, "copy")
    copy.load(ORDERS)
    copy.load(PEOPLE, "people")
    definition_files.apply(copy.user, text.replace("project: shop", "project: copy").encode())
    assert {each.code for each in copy.job("buyers").inputs()} == {"spend", "people", "idle"}


def test_in_a_dev_prod_project_a_suppression_rule_reaches_production_only_by_release(tagged):
    apply(tagged, audience())
    twins.add_development(tagged.user, tagged.project, with_rows=False)
    rule = entity(suppress=when("top", "gt", 90))
    development = Workshop(Project.objects.get(pk=tagged.project.pk).development, tagged.user, tagged.folder)
    development.publish(rule)
    assert (development.job("buyers").inputs().count(), tagged.job("buyers").inputs().count()) == (2, 1)
    apply(tagged, rule)
    assert ids(tagged) == [2, 3]

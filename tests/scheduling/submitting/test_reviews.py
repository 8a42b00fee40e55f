import json

import pytest
from django.urls import reverse

from scheduling import jobs
from scheduling.definition_files import apply
from scheduling.models import GlobalParameter
from scheduling.publishing import Publication
from scheduling.submission import CheckFailed
from scheduling.submitting import gate, reviews
from scheduling.submitting.models import Proposal
from tests.etl.sql import support as sql
from tests.scheduling.submitting.support import go_through, outcome, script, text_of
from tests.workshop import canvas, definition, workflow
from workbench.engine.errors import UserError
from workbench.projects import inbox
from workbench.projects.access import Forbidden

WAITS, DONE = ("Code Review", "Waiting"), ("Operation Execution", "Success")


@pytest.fixture(autouse=True)
def reviewed(shop, teammate):
    shop.load()
    reviews.configure(shop.user, shop.project, True, [])
    shop.project.refresh_from_db()


def ask(shop, data):
    return go_through(shop.submit(data))[-1].review


def edit(shop, data):
    job = shop.project.jobs.filter(code=data["code"]).first()
    jobs.save_draft(shop.user, shop.project, definition(data), job.stamp if job else jobs.NEW)


def test_a_change_waits_until_someone_else_approves_it(shop, teammate, visitor, browse):
    review = ask(shop, script())
    assert [each.url for each in inbox.unread(teammate)] == [review.get_absolute_url()]
    for user in (shop.user, visitor):
        with pytest.raises(Forbidden):
            reviews.decide(user, review, True, "")
    with pytest.raises(CheckFailed, match="code review"):
        shop.publish(script())
    assert gate.take_step(review, gate.EXECUTION).report.verdict == "Failed"
    browse(teammate).post(review.get_absolute_url(), {"approve": "yes"})
    assert "approved your change" in inbox.unread(shop.user).get().text
    review.refresh_from_db()
    assert outcome(gate.resume(shop.user, review)) == DONE
    assert Proposal.objects.get().state == "submitted"


def test_an_approval_is_spent_once_used(shop, teammate):
    for text in ("SELECT 1", "SELECT 2", "SELECT 1"):
        reviews.decide(teammate, ask(shop, script(text)), True, "")
        assert isinstance(shop.submit(script(text)), Publication)
    assert isinstance(shop.submit(script("SELECT 1")), Publication)


def test_an_edit_voids_the_approvals_even_if_it_is_taken_back(shop, teammate):
    review = ask(shop, script())
    reviews.decide(teammate, review, True, "")
    edit(shop, script())
    assert Proposal.objects.get().state == "approved"
    edit(shop, script("SELECT 2"))
    edit(shop, script())
    assert Proposal.objects.get().state == "void"
    assert outcome(shop.submit(script())) == WAITS


def test_whoever_wrote_a_draft_cannot_approve_it_when_another_submits(shop, teammate, administrator):
    edit(shop.by(teammate), script())
    review = ask(shop, script())
    with pytest.raises(Forbidden, match="had a hand"):
        reviews.decide(teammate, review, True, "")
    reviews.decide(administrator, review, True, "")
    assert isinstance(shop.submit(script()), Publication)


def test_a_rejection_needs_a_reason_and_ends_the_review(shop, teammate):
    review = ask(shop, script())
    with pytest.raises(UserError, match="Say what"):
        reviews.decide(teammate, review, False, "")
    reviews.decide(teammate, review, False, "Name the fields")
    with pytest.raises(UserError, match="no longer open"):
        reviews.decide(teammate, review, True, "")
    assert outcome(shop.submit(script())) == WAITS


def test_a_flagged_parameter_needs_its_own_approval_too(shop, teammate, outsider, browse):
    GlobalParameter.objects.create(name="rate", value="2", needs_review=True).reviewers.add(outsider)
    data = script("SELECT ${rate}")
    review = ask(shop, data)
    reviews.decide(teammate, review, True, "")
    assert outcome(shop.submit(data)) == WAITS
    assert browse(outsider).post(review.get_absolute_url(), {"approve": "yes"}).status_code == 302
    assert isinstance(shop.submit(data), Publication)


def test_a_flagged_parameter_asks_even_where_the_project_does_not(shop):
    reviews.configure(shop.user, shop.project, False, [])
    shop.project.refresh_from_db()
    GlobalParameter.objects.create(name="rate", value="2", needs_review=True)
    assert isinstance(shop.submit(script("SELECT ${rate}", parameters={"rate": 3})), Publication)
    assert outcome(shop.submit(script("SELECT ${rate}"))) == WAITS


def test_a_schedule_and_a_rollback_are_reviewed_too(shop, teammate):
    reviews.decide(teammate, ask(shop, script()), True, "")
    job = shop.submit(script()).job
    edit(shop, script("SELECT 2"))
    proposal = gate.amend(shop.user, job, {"schedule": {"at": "02:00"}}, shop.job("script").stamp)
    review = go_through(proposal)[-1].review
    reviews.decide(teammate, review, True, "")
    review.refresh_from_db()
    assert outcome(gate.resume(shop.user, review)) == DONE
    job = shop.job("script")
    assert (job.rhythm, job.draft.definition.sql) == ("Daily at 02:00", "SELECT 2")
    assert job.draft.definition.schedule.at == "02:00"
    assert outcome(gate.roll_back(shop.user, job.revisions.get(number=1), job.stamp)) == WAITS


def test_apply_changes_nothing_until_each_of_its_objects_is_approved(shop, teammate):
    source = json.dumps({"project": "shop", "objects": [workflow(), canvas()]}).encode()
    with pytest.raises(UserError, match=r"shop\.clean: Code Review"):
        apply(shop.user, source, check_only=True)
    assert not Proposal.objects.exists()
    for waiting in ("clean", "nightly"):
        with pytest.raises(UserError, match=f"shop.{waiting}: Code Review: .* teammate"):
            apply(shop.user, source)
        assert not shop.project.jobs.exists()
        reviews.decide(teammate, Proposal.objects.get(code=waiting), True, "")
    assert [each.summary for each in apply(shop.user, source)] == ["published"] * 2
    assert [each.summary for each in apply(shop.user, source)] == ["unchanged"] * 2


def test_a_review_is_hidden_from_outsiders(shop, outsider, browse):
    assert browse(outsider).get(ask(shop, script()).get_absolute_url()).status_code == 404


def test_apply_asks_for_the_review_of_code_that_calls_a_function(shop, teammate):
    objects = sql.function(), script("SELECT net(1, 0)")
    for waiting in ("net", "script"):
        with pytest.raises(UserError, match=f"shop.{waiting}: Code Review"):
            sql.apply(shop, *objects)
        reviews.decide(teammate, Proposal.objects.get(code=waiting), True, "")
    assert [each.summary for each in sql.apply(shop, *objects)] == ["published"] * 2


def test_each_version_of_a_template_in_a_file_is_reviewed(shop, teammate):
    objects = sql.template("SELECT 1"), sql.template("SELECT 2", version=2)
    for version in (2, 1):
        with pytest.raises(UserError, match="Code Review"):
            sql.apply(shop, *objects)
        [review] = [each for each in Proposal.objects.all() if each.definition.version == version]
        reviews.decide(teammate, review, True, "")
    assert [each.summary for each in sql.apply(shop, *objects)] == ["published"]


def test_the_log_of_a_review_that_has_ended_does_not_bring_its_approval_back(shop, teammate, browse):
    reviews.decide(teammate, review := ask(shop, script()), True, "")
    edit(shop, script("SELECT 2"))
    step = reverse("submission_step", args=["shop", review.pk, gate.STEPS.index(reviews.CHECK)])
    assert "Submit it again" in browse(shop.user).post(step).text
    assert outcome(shop.submit(script())) == WAITS


@pytest.mark.parametrize(
    "change",
    [sql.resource("INCLUDE rated"), sql.function(sql="price"), sql.resource("SELECT 2", "beside")],
    ids=["brings it in", "takes it as an argument", "stands beside it"],
)
def test_a_flagged_parameter_asks_for_the_review_of_a_part_that_changes_its_users(shop, change):
    reviews.configure(shop.user, shop.project, False, [])
    shop.project.refresh_from_db()
    GlobalParameter.objects.create(name="rate", value="2")
    parts = (
        sql.resource("SELECT ${rate}", "rated"),
        sql.resource("SELECT 1"),
        sql.resource("SELECT 1", "beside"),
    )
    users = script("INCLUDE common"), script("INCLUDE beside; SELECT net(1, ${rate})", code="other")
    sql.apply(shop, sql.function(), *parts, *users)
    GlobalParameter.objects.update(needs_review=True)
    assert isinstance(shop.submit(sql.resource("SELECT 3")), Publication)
    with pytest.raises(CheckFailed, match=r"\$\{rate\} asks for a code review"):
        shop.publish(change)


def test_a_rejection_is_shown_to_later_reviewers_until_the_job_is_submitted(shop, teammate, browse):
    def shown(data):
        return text_of(browse(teammate).get(ask(shop, data).get_absolute_url()))

    reviews.decide(teammate, ask(shop, script()), False, "It drops refunds")
    assert "rejected this very change" in shown(script())
    mended = shown(script("SELECT 2"))
    assert "rejected an earlier version" in mended
    assert "It drops refunds" in mended
    reviews.decide(teammate, Proposal.objects.get(state="in_review"), True, "")
    shop.submit(script("SELECT 2"))
    assert "It drops refunds" not in shown(script("SELECT 3"))

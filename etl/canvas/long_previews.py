"""Finishing a preview on a worker."""

from etl.canvas.answers import Answer, answer, everything
from etl.canvas.previews import NodePreview, Question
from etl.models import LongPreview
from scheduling import errands
from scheduling.models import Job
from workbench.engine.budget import Budget
from workbench.projects.models import User
from workbench.ui.budgets import preview_budget


def start(user: User, job: Job, question: Question) -> LongPreview:
    return errands.start(LongPreview, user, job, question.dump())


def finish(preview_id: str) -> None:
    errands.carry_out(LongPreview, preview_id, _work)


def _preview(wanted: LongPreview, budget: Budget) -> NodePreview:
    return NodePreview(wanted.user, wanted.job, Question.parse(wanted.question), budget)


def _work(wanted: LongPreview, budget: Budget) -> tuple[Answer, errands.Shown]:
    preview = _preview(wanted, budget)
    found = answer(everything, preview) | {"pastLimit": False}
    return found, [(snapshot.dataset.pk, snapshot.limits) for snapshot in preview.snapshots]


def collect(finished: LongPreview) -> Answer:
    return errands.collect(finished, _preview(finished, preview_budget()).sight.readers)

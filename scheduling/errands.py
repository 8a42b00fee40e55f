"""Long previews and trial runs. One person has one of each at a time: removing it stops its worker."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from itertools import product
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from scheduling.models import Errand, Job
from workbench.catalog import reading
from workbench.catalog.heartbeat import cause_of, heartbeat, silent_since
from workbench.catalog.models import Dataset
from workbench.catalog.waking import wake
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.projects.limits import Limits
from workbench.projects.models import User

E = TypeVar("E", bound=Errand)
Answer = dict[str, Any]
Shown = Iterable[tuple[int, Limits]]
"""The ids of datasets, each with the part of it that was read."""
State = Errand.State
KEEP = timedelta(hours=1)


@transaction.atomic
def start(model: type[E], user: User, job: Job, question: dict[str, Any]) -> E:
    model._base_manager.filter(user=user).delete()
    started = model._base_manager.create(job=job, user=user, question=question)
    wake(model.task, str(started.pk))
    return started


def carry_out(model: type[E], pk: str, work: Callable[[E, Budget], tuple[Answer, Shown]]) -> None:
    """`work` gives the answer, and what it shows."""
    own = model._base_manager.filter(pk=pk)
    wanted = own.select_related("job__project", "user").first()
    if not wanted or not own.filter(state=State.QUEUED).update(
        state=State.WORKING, heartbeat_at=timezone.now()
    ):
        return
    claim = own.filter(state=State.WORKING)
    try:
        with heartbeat(claim) as budget:
            answer, read = work(wanted, budget)
    except Exception as error:
        answer, read = {"error": cause_of(error, wanted)}, []
    claim.update(state=State.DONE, answer=answer, read=[[pk, limits.dump()] for pk, limits in read])


def collect(finished: Errand, readers: Iterable[User]) -> Answer:
    """Checks the permissions again, since a grant may have been revoked while the worker was at it."""
    datasets = Dataset.objects.in_bulk(pk for pk, _ in finished.read)
    try:
        for reader, (pk, limits) in product(readers, finished.read):
            if pk in datasets and not reading.limits_for(reader, datasets[pk]).covers(Limits.parse(limits)):
                raise UserError(
                    gettext("The grant to read {datasets} was narrowed meanwhile. Try again.").format(
                        datasets=datasets[pk]
                    )
                )
    except UserError as error:
        return {"error": str(error)}
    return finished.answer


def sweep(model: type[Errand]) -> None:
    now, errands = timezone.now(), model._base_manager
    errands.filter(heartbeat_at__lt=now - KEEP).delete()
    silent = errands.filter(heartbeat_at__lt=silent_since(now))
    silent.filter(state=State.WORKING).update(
        state=State.DONE, answer={"error": "The worker stopped. Try again."}
    )
    for pk in silent.filter(state=State.QUEUED).values_list("pk", flat=True):
        errands.filter(pk=pk).update(heartbeat_at=now)
        wake(model.task, str(pk))

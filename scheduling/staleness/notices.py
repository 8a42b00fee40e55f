"""What a user is told of stale results. Which days changed is data, for those who may read the source."""

from dataclasses import dataclass
from functools import cache, partial

from django.db.models import Subquery
from django.utils.translation import gettext

from scheduling.models import Job, Run
from scheduling.runs import may_run
from scheduling.staleness.days import name_days, name_spans
from scheduling.staleness.models import Cause, Mark, MarkQuerySet
from scheduling.staleness.repairs import runs_under_way
from scheduling.staleness.results import may_read, reads_of
from workbench.catalog.models import Dataset, Version
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User


@dataclass(frozen=True)
class Reason:
    text: str
    commit: Version | None = None


@dataclass(frozen=True)
class Notice:
    mark: Mark
    reasons: list[Reason]
    tags: list[Dataset]
    may_view: bool
    may_repair: bool
    under_way: int | None
    """The id of the run that will replace the result."""

    @property
    def loses_days(self) -> bool:
        return any(cause.removed for cause in self.mark.causes.all())


@dataclass(frozen=True)
class InputRead:
    dataset: Dataset
    version: Version
    days: str


def standing_marks() -> MarkQuerySet:
    marks = Mark.objects.standing().annotate(under_way=Subquery(runs_under_way().values("pk")[:1]))
    return marks.select_related(
        "run__job__project", "version__dataset__project", "repair__job__project"
    ).prefetch_related("causes__source__project", "causes__version__dataset__project")


def marks_in(user: User, project: Project) -> MarkQuerySet:
    jobs = access.restrict(Job.objects.filter(project=project), user, Action.VIEW)
    return standing_marks().filter(run__job__in=jobs).order_by("-run__business_date", "run__job__name", "pk")


class Notices:
    """Asks about each permission once, however many marks a page has."""

    def __init__(self, user: User) -> None:
        self._user = user
        self._may_run = cache(partial(may_run, user))
        self._may_view = cache(partial(access.can, user, Action.VIEW))
        self._may_read = cache(partial(may_read, user))
        self._tags = cache(self._visible_tags)

    def of(self, mark: Mark) -> Notice:
        job, dataset = mark.run.job, mark.version.dataset
        return Notice(
            mark,
            [reason for cause in mark.causes.all() for reason in self._reasons(cause, self._may_view(job))],
            self._tags(dataset),
            self._may_view(job),
            self._may_run(job),
            getattr(mark, "under_way", None),
        )

    def _visible_tags(self, dataset: Dataset) -> list[Dataset]:
        return list(access.restrict(dataset.views.select_related("project"), self._user, Action.VIEW))

    def _reasons(self, cause: Cause, may_view_job: bool) -> list[Reason]:
        source, readable = cause.source, self._may_read(cause.source)
        name = str(source) if readable or may_view_job else gettext("an input")
        if not readable:
            state = (
                gettext("is stale itself") if cause.kind == Cause.Kind.STALE else gettext("has changed since")
            )
            return [Reason(gettext("It was made from {name}, which {state}.").format(name=name, state=state))]
        dated = " " + gettext("for {day}").format(day=day) if (day := cause.version.business_date) else ""
        if cause.kind == Cause.Kind.STALE:
            return [
                Reason(
                    gettext("It was made from {name}{dated}, which is stale itself.").format(
                        name=name, dated=dated
                    )
                )
            ]
        if cause.kind == Cause.Kind.REWRITTEN:
            return [
                Reason(
                    gettext("It was made from {name}{dated}, which has other rows now.").format(
                        name=name, dated=dated
                    ),
                    cause.version,
                )
            ]
        texts = []
        if cause.changed_days:
            texts.append(
                gettext("Rows of {name} arrived or changed for {days}.").format(
                    name=name, days=name_days(cause.changed_days)
                )
            )
        if cause.removed:
            texts.append(
                gettext(
                    "All rows for {days} were removed from {name}, so this is never repaired automatically."
                ).format(name=name, days=name_days(cause.removed_days))
            )
        return [Reason(" ".join(texts), cause.version)]


def inputs_read(user: User, run: Run) -> list[InputRead]:
    """Those that the user may read."""
    try:
        reads = reads_of(run)
    except UserError:
        # Its window cannot be worked out, as when a calendar does not cover it, which the run itself says.
        return []
    return [
        InputRead(
            read.dataset, read.version, name_spans(read.dated.spans) if read.dated else gettext("all rows")
        )
        for read in reads
        if may_read(user, read.dataset)
    ]

"""The datasets from which an entity is erased, and the places where it may remain."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from django.utils.translation import gettext_lazy

from scheduling.lineages.models import Derivation
from scheduling.models import Draft, Job, Revision
from workbench.catalog.erasing.marks import Mark, marks_of
from workbench.catalog.models import Dataset
from workbench.projects import services
from workbench.projects.models import Project

T = TypeVar("T", bound=Hashable)
Spot = tuple[int, str]
"""A dataset's id and a field's name."""

WHY = {
    "copy": gettext_lazy("It is made from the IDs, but this field is not marked."),
    "source": gettext_lazy("The IDs come from this field, which is not marked."),
    "derived": gettext_lazy("It is made from their rows, and has no marked field. Run its job again."),
    "lacking": gettext_lazy("Some of its versions have no such field, so they were not searched."),
    "damaged": gettext_lazy("One of its files cannot be read. Run tagloom verify."),
    "delivery": gettext_lazy("It sends rows out of Tagloom. What it has sent is still there."),
    "sync": gettext_lazy("It reads from another database, which still has the rows."),
    "folder_load": gettext_lazy("It reads the files of a folder, which still have the rows."),
    "definition": gettext_lazy(
        "A condition in one of its revisions has a value that is spelled like the ID."
    ),
}
ALWAYS = gettext_lazy(
    "Backups, and files that people have downloaded, keep the rows. So does any dataset that has the ID in a "
    "field which is not marked. Restoring an older backup brings the entity back: erase it again then."
)


class Gap(NamedTuple):
    why: str
    name: str
    url: str = ""
    field: str = ""

    @property
    def words(self) -> Any:
        return WHY[self.why]


class Reach:
    """An entity belongs to one project and its twin. Another project has it only where its ID flows there."""

    def __init__(self, project: Project, entity_type: str) -> None:
        self.projects = list(services.both(project))
        self._datasets = (
            Dataset.with_binned.select_related("project").order_by("project__code", "code").in_bulk()
        )
        self._flows = list(Derivation.objects.values_list("source", "target", "columns"))
        self._type, self.marked = entity_type, dict[Dataset, list[Mark]]()
        for dataset in self._datasets.values():
            if dataset.project in self.projects:
                self._add(dataset, None)
        self._below = _closure(self._marked_spots(), self._columns())
        for dataset in (self._datasets[pk] for pk in sorted({pk for pk, _ in self._below})):
            if dataset.project not in self.projects:
                self._add(dataset, self._below)

    def _add(self, dataset: Dataset, among: Collection[Spot] | None) -> None:
        marks = [mark for mark in marks_of(dataset) if mark.entity_type == self._type]
        if marks := [mark for mark in marks if among is None or _spot(dataset, mark) in among]:
            self.marked[dataset] = marks

    def _marked_spots(self) -> set[Spot]:
        return {_spot(dataset, mark) for dataset, marks in self.marked.items() for mark in marks}

    def _columns(self) -> list[tuple[Spot, Spot]]:
        return [((source, a), (target, b)) for source, target, pairs in self._flows for a, b in pairs]

    def fields(self) -> list[tuple[Dataset, list[str]]]:
        """A view's rows are another's, so it is left out."""
        stored = (each for each in self.marked.items() if not each[0].view_of_id)
        return [(dataset, [_spot(dataset, mark)[1] for mark in marks]) for dataset, marks in stored]

    def gaps(self) -> list[Gap]:
        """As far as published jobs show."""
        marked, ids = self._marked_spots(), {each.pk for each in self.marked}
        above = _closure(marked, [(target, source) for source, target in self._columns()])
        derived = _closure(ids, [(source, target) for source, target, _ in self._flows])
        found = [
            *(self._gap("source", *spot) for spot in sorted(above - marked)),
            *(self._gap("copy", *spot) for spot in sorted(self._below - above)),
            *(
                self._gap("derived", pk)
                for pk in sorted(derived - ids - {pk for pk, _ in self._below | above})
            ),
        ]
        outside = Job.objects.filter(
            kind_name__in=WHY, links__dataset__in=derived | {pk for pk, _ in above}
        ).select_related("project")
        jobs = (
            Gap(job.kind_name, str(job), job.get_absolute_url()) for job in outside.distinct().order_by("pk")
        )
        return [*filter(None, found), *jobs]

    def _gap(self, why: str, pk: int, field: str = "") -> Gap | None:
        dataset = self._datasets[pk]
        return None if dataset.view_of_id else gap_in(dataset, why, field)

    def naming(self, is_erased: Callable[[Any], bool]) -> list[Gap]:
        """Definitions are people's work, so they are only pointed out."""
        jobs = {
            job
            for model in (Revision, Draft)
            for job, data in model.objects.filter(job__project__in=self.projects).values_list("job", "data")
            if any(map(is_erased, _tested(data)))
        }
        found = Job.objects.filter(pk__in=jobs).select_related("project").order_by("pk")
        return [Gap("definition", str(job), job.get_absolute_url()) for job in found]


def gap_in(dataset: Dataset, why: str, field: str = "") -> Gap:
    return Gap(why, str(dataset), "" if dataset.bin_id else dataset.url("dataset_fields"), field)


def _spot(dataset: Dataset, mark: Mark) -> Spot:
    at = mark.place_in(dataset.fields)
    return dataset.pk, (mark.name or "") if at is None else dataset.fields[at].name


def _closure(starts: Collection[T], edges: Iterable[tuple[T, T]]) -> set[T]:
    following, found = defaultdict(list), set(starts)
    for source, target in edges:
        following[source].append(target)
    for each in (queue := list(starts)):
        queue += (new := set(following[each]) - found)
        found |= new
    return found


def _tested(data: Any) -> Iterator[str | int]:
    """The values that its conditions pick out."""
    if isinstance(data, Mapping):
        if data.get("op") in ("eq", "ne", "in", "not_in"):
            values = value if isinstance(value := data.get("value"), list) else [value]
            yield from (each for each in values if isinstance(each, str | int))
        data = list(data.values())
    for part in data if isinstance(data, list) else ():
        yield from _tested(part)

"""The datasets from which an entity is erased, and the places where it may remain."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from django.utils.translation import gettext_lazy

from scheduling.lineages.models import Derivation
from scheduling.models import Job
from workbench.catalog.erasing.marks import Mark, by_field, marks_of
from workbench.catalog.models import Dataset
from workbench.projects import services
from workbench.projects.models import Project

T = TypeVar("T", bound=Hashable)
Spot = tuple[int, str]
"""A dataset's id and a field's name."""

WHY = {
    "copy": gettext_lazy("It is made from the IDs, but this field is not marked."),
    "source": gettext_lazy("The IDs come from this field, which is not marked."),
    "derived": gettext_lazy("It is made from their rows, but has no ID. Run its job again."),
    "lacking": gettext_lazy("Some of its versions have no such field, so they were not searched."),
    "damaged": gettext_lazy("One of its files cannot be read. Run tagloom verify."),
    "delivery": gettext_lazy("It sends rows out of Tagloom. What it has sent is still there."),
    "sync": gettext_lazy("It reads from another database, which still has the rows."),
    "folder_load": gettext_lazy("It reads the files of a folder, which still have the rows."),
    "namesake": gettext_lazy("This field has the name of one that holds the IDs, but is not marked."),
    "list": gettext_lazy("An audience reads this field as a list of IDs, but it is not marked."),
    "definition": gettext_lazy("Its draft or a revision has a value that is spelled like the ID."),
    "run": gettext_lazy("A run's parameter or error has a value that is spelled like the ID."),
    "proposal": gettext_lazy("A change that was proposed has a value that is spelled like the ID."),
    "form": gettext_lazy("Someone's unsaved form has a value that is spelled like the ID."),
    "lookup": gettext_lazy("This lookup table has a value that is spelled like the ID."),
    "parameter": gettext_lazy("This global parameter has a value that is spelled like the ID."),
    "rule": gettext_lazy("A check has a value that is spelled like the ID, and so has its history."),
    "grant": gettext_lazy("A grant's condition has a value that is spelled like the ID."),
    "binned": gettext_lazy("It is in the bin, and its definition, runs or grants may have the ID."),
    "unlisted": gettext_lazy(
        "It has files of expired versions, or of work that was cut off or is under way. "
        "They were not searched. Retention removes them within hours."
    ),
}
_OUTSIDE = ("delivery", "sync", "folder_load")
ALWAYS = gettext_lazy(
    "Backups, downloaded files, deleted projects and the servers' own logs keep what they have. So does any "
    "dataset that has the ID in a field which is not marked. Restoring an older backup brings the entity "
    "back: erase it again then."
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
        traced, lists = self._below | above, set(self._lists())
        namesakes = self._namesakes(traced) - traced - lists
        found = [
            *(self._gap("source", *spot) for spot in sorted(above - marked)),
            *(self._gap("copy", *spot) for spot in sorted(self._below - above - self._companions(marked))),
            *(self._gap("list", *spot) for spot in sorted(lists - traced)),
            *(self._gap("namesake", *spot) for spot in sorted(namesakes)),
            *(
                self._gap("derived", pk)
                for pk in sorted(derived - ids - {pk for pk, _ in traced | namesakes})
            ),
        ]
        outside = Job.objects.filter(
            kind_name__in=_OUTSIDE, links__dataset__in=derived | {pk for pk, _ in above}
        ).select_related("project")
        jobs = (
            Gap(job.kind_name, str(job), job.get_absolute_url()) for job in outside.distinct().order_by("pk")
        )
        return [*filter(None, found), *jobs]

    def _gap(self, why: str, pk: int, field: str = "") -> Gap | None:
        dataset = self._datasets[pk]
        return None if dataset.view_of_id else gap_in(dataset, why, field)

    def _companions(self, marked: Collection[Spot]) -> set[Spot]:
        """Fields that are made only from their own row's ID, as an audience's group is, and go with it."""
        sources = defaultdict[Spot, set[Spot]](set)
        for source, target in self._columns():
            sources[target].add(source)
        ids = {spot[0]: sources[spot] for spot in marked if self._datasets[spot[0]].id_of}
        return {spot for spot, own in sources.items() if own and own <= ids.get(spot[0], set())}

    def _namesakes(self, spots: Collection[Spot]) -> set[Spot]:
        """Every tag and audience has a field called `id`, whatever its entity type."""
        names = {name.casefold() for _, name in spots} - {"id"}
        own = (each for each in self._datasets.values() if each.project in self.projects)
        return {
            (each.pk, field.name)
            for each in own
            for field in each.fields
            if field.name.casefold() in names and field.name not in by_field(each)
        }

    def _lists(self) -> Iterator[Spot]:
        """What an audience excludes flows into no column."""
        codes = {(each.project.code, each.code): pk for pk, each in self._datasets.items()}
        audiences = Job.objects.filter(
            kind_name="audience", links__dataset__in=self.marked, links__writes=True
        )
        for job in audiences.select_related("project", "published").distinct():
            for part in job.published.definition.exclude if job.published else ():
                home, _, code = (part.list or "").rpartition(".")
                if pk := codes.get((home or job.project.code, code)):
                    yield pk, part.field


def gap_in(dataset: Dataset, why: str, field: str = "", page: str = "dataset_fields") -> Gap:
    return Gap(why, str(dataset), "" if dataset.bin_id else dataset.url(page), field)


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

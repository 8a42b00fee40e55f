"""With whose permissions someone previews a canvas."""

from dataclasses import dataclass, replace
from datetime import date
from functools import reduce
from operator import and_

from django.utils.translation import gettext

from etl.canvas.definition import CanvasDefinition, Node
from etl.canvas.scopes import structure_scope
from etl.operators.base import Scope
from scheduling.functions.calling import with_functions
from scheduling.functions.rights import refusals
from scheduling.models import Job
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import SiteSettings, User


@dataclass(frozen=True)
class Sight:
    """Shows only what every one of `readers` may read."""

    job: Job
    readers: tuple[User, ...]

    @classmethod
    def of(cls, viewer: User, job: Job, published: bool, view_as: str = "") -> "Sight":
        """`published` says that the nodes are the stored ones of the published revision, and no others."""
        access.require(viewer, Action.VIEW if published or job.published is None else Action.WRITE, job)
        people = [viewer]
        if view_as:
            access.require(viewer, Action.OWN, job)
            people.append(_member(job, view_as))
        if published and SiteSettings.current().preview_as_owner:
            people = [job.owner]
        return cls(job, tuple(people))

    def find(self, reference: str) -> Dataset:
        found = [reading.find_dataset(user, self.job.project, reference) for user in self.readers]
        return found[0]

    def read(self, reference: str, day: date) -> reading.Snapshot:
        dataset = self.find(reference)
        shared = reduce(and_, (reading.limits_for(user, dataset) for user in self.readers))
        return reading.read_as_of(self.readers[0], dataset, day, shared).for_plans()

    def structures(self, nodes: list[Node]) -> Scope:
        return self.calling(nodes, structure_scope(self.find, ()))

    def calling(self, nodes: list[Node], scope: Scope) -> Scope:
        """The scope with the project functions that these nodes call, as they are published now."""
        canvas = CanvasDefinition.model_construct(kind=self.job.kind_name, code=self.job.code, nodes=nodes)
        pinned = self.job.pin_revisions(canvas, self.readers[0])
        refused = dict(refusals(pinned, self.job.project, self.readers))
        return replace(scope, macros=with_functions(scope.macros, pinned), refused=refused)


def _member(job: Job, username: str) -> User:
    if member := access.people().filter(memberships__project=job.project, username=username).first():
        return member
    raise access.NotFound(
        gettext("“{username}” is not a member of {code}.").format(username=username, code=job.project.code)
    )

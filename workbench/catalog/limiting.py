"""The part of a dataset's rows and fields that limits leave."""

from collections.abc import Sequence
from datetime import date

from django.utils.translation import gettext

from workbench.catalog.models import Dataset
from workbench.engine.errors import Invalid
from workbench.engine.expressions import Column
from workbench.engine.macros import Macros
from workbench.engine.plan import DataFile, Filter, Plan, Project, Scan
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.engine.types import Field
from workbench.engine.withholding import Withheld
from workbench.projects.access import Forbidden
from workbench.projects.limits import Limits

# A row limit holds no macro.
ANY_DAY = Macros(date(2000, 1, 1))


def check_fit(limits: Limits, dataset: Dataset) -> None:
    names = {field.name for field in dataset.fields}
    if gone := sorted((limits.columns or names) - names):
        raise _misfit(
            dataset, gettext("It names the field “{gone}”, which is no longer there.").format(gone=gone[0])
        )
    limited(dataset, [(field, "") for field in dataset.fields], (), Limits(rows=limits.rows))


def limited(
    dataset: Dataset, stored: Sequence[tuple[Field, str]], files: Sequence[DataFile], limits: Limits
) -> Relation:
    """`stored` has each field with its name in the files.

    The result has every field, so that a plan means on it what it does on the whole table. One that
    needs a hidden field is refused when it is executed.
    """
    names = tuple(field.name for field, _ in stored)
    reads = tuple((Column.new(field.type), name) for field, name in stored)
    real = Relation(Scan((), reads), names)
    stand_ins = {name: Column.new(real.column(name).type) for name in limits.hidden(names)}
    withheld = [(column, Withheld(_refusal(dataset, name))) for name, column in stand_ins.items()]
    plan: Plan = Scan(tuple(files), (*reads, *withheld))
    if condition := limits.condition:
        try:
            plan = Filter(plan, bind(condition, real, ANY_DAY))
        except Invalid:
            raise _misfit(
                dataset, gettext("Its row condition tests a field that is gone, or has changed.")
            ) from None
    columns = (stand_ins.get(name, column) for name, (column, _) in zip(names, reads, strict=True))
    return Relation(Project(plan, tuple((column, column) for column in columns)), names)


def _refusal(dataset: Dataset, name: str) -> str:
    return gettext(
        "This needs the field “{name}” of {dataset}, which a grant leaves out. "
        "Choose the fields that you need first, or request this one."
    ).format(name=name, dataset=dataset)


def _misfit(dataset: Dataset, cause: str) -> Forbidden:
    return Forbidden(
        gettext(
            "The grant to read {dataset} no longer fits it, so nothing is read. "
            "{cause} Its owner, {owner}, can grant it anew."
        ).format(dataset=dataset, cause=cause, owner=dataset.owner)
    )

"""A logical table with its associations on. The job that reads it pins it, and reads each dimension too."""

from collections.abc import Container, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from django.utils.translation import gettext

from scheduling.definitions import JobDefinition
from scheduling.logical.definition import KIND, Association, LogicalDefinition
from workbench.catalog.models import Dataset
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.expressions import And, Compare, IsNull, Not
from workbench.engine.plan import Aggregate, Filter, Function, Join, Limit, Measure
from workbench.engine.relation import Relation
from workbench.engine.types import Field

Wanted = bool | Sequence[str]
"""All of the associations, none, or those with these names."""


def pinned(reader: JobDefinition, source: str) -> LogicalDefinition | None:
    pins = (pin for key, pin in reader.pins.items() if source in (key, str(pin.job)))
    return next((pin.definition for pin in pins if pin.job.kind_name == KIND), None)


def published(table: Dataset) -> LogicalDefinition | None:
    link = table.logical_type and table.links.filter(declares=True).select_related("job__published").first()
    return link.job.shown.definition if link else None


def misnamed(table: LogicalDefinition | None, source: str, wanted: Wanted) -> Iterator[str]:
    names = [each.name for each in table.associations] if table else []
    if wanted and table is None:
        yield gettext("{source} is not a logical table, so it has no associations.").format(source=source)
    elif not isinstance(wanted, bool):
        known = gettext("only {names}").format(names=", ".join(names)) if names else gettext("nor any other")
        yield from (
            gettext("{source} has no association “{name}”, {known}.").format(
                source=source, name=name, known=known
            )
            for name in wanted
            if name not in names
        )


@dataclass(frozen=True)
class Star:
    """Datasets go by the references that the reader has for them."""

    source: str
    associations: Sequence[Association] = ()

    @classmethod
    def of(cls, table: LogicalDefinition | None, source: str, wanted: Wanted) -> "Star":
        home, dot, _ = source.rpartition(".")
        chosen = [
            each
            if "." in each.dimension
            else each.model_copy(update={"dimension": home + dot + each.dimension})
            for each in (table.associations if table and wanted else [])
            if isinstance(wanted, bool) or each.name in wanted
        ]
        return cls(source, chosen)

    @property
    def dimensions(self) -> list[str]:
        return list(dict.fromkeys(each.dimension for each in self.associations))

    @property
    def references(self) -> list[str]:
        return [self.source, *self.dimensions]

    def origin(self, name: str) -> tuple[str, str]:
        """The dataset that has a field, and its name there."""
        for each in self.associations:
            if name.startswith(prefix := each.prefixed("")):
                return each.dimension, name.removeprefix(prefix)
        return self.source, name

    def fields_read(self, named: set[str]) -> dict[str, set[str]]:
        read: dict[str, set[str]] = {reference: set() for reference in self.references}
        for each in self.associations:
            read[self.source].update(each.keys)
            read[each.dimension].update(each.keys.values())
        for reference, field in map(self.origin, named):
            read[reference].add(field)
        return read

    def widened(self, tables: Mapping[str, Dataset]) -> Dataset:
        """The source with the dimensions' fields too. It is good only for its structure."""
        wide = copy(tables[self.source])
        wide.fields += tuple(
            Field(each.prefixed(field.name), field.type)
            for each in self.associations
            for field in tables[each.dimension].fields
        )
        return wide

    def joined(self, relations: Mapping[str, Relation]) -> Relation:
        """It has the source's rows, each once, if `refuse_repeats` passes."""
        wide = source = relations[self.source]
        for each in self.associations:
            dimension = relations[each.dimension]
            right = dimension.select({each.prefixed(name): name for name in dimension.names})
            keys = tuple((source.column(a), right.column(each.prefixed(b))) for a, b in each.keys.items())
            if any(own.type.kind is not theirs.type.kind for own, theirs in keys):
                raise UserError(
                    gettext(
                        "The key of {dimension} no longer has the type of {keys} in {source}. "
                        "Load one of them with the other's type."
                    ).format(dimension=each.dimension, keys=", ".join(each.keys), source=self.source)
                )
            wide = Relation(Join(wide.plan, right.plan, "left", keys), wide.names + right.names)
        return wide

    def refuse_repeats(self, relations: Mapping[str, Relation], engine: Engine, budget: Budget) -> None:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.

        for reference, names in {
            each.dimension: list(each.keys.values()) for each in self.associations
        }.items():
            dimension, count = relations[reference], Measure.of(Function.COUNT, None)
            key = tuple(map(dimension.column, names))
            # NULL matches nothing, so it cannot multiply a row.
            keyed = Filter(dimension.plan, And(tuple(Not(IsNull(column)) for column in key)))
            repeated = Filter(Aggregate(keyed, key, (count,)), Compare("gt", count.output, 1))
            for *values, times in rows(Limit(repeated, 1), engine, budget):
                said = ", ".join(f"{n} “{str(value)[:80]}”" for n, value in zip(names, values, strict=True))
                raise UserError(
                    gettext(
                        "The dimension {reference} has {times:,} rows with {said}, so joining it would "
                        "multiply rows. Make its key unique, or turn that association off."
                    ).format(reference=reference, times=times, said=said)
                )

    def refuse_hidden(
        self, relations: Mapping[str, Relation], limited: Container[str], engine: Engine, budget: Budget
    ) -> None:
        """A row that a grant hides would pass for a missing one. No hidden row is read to tell them apart."""
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.

        for each in (each for each in self.associations if each.dimension in limited):
            wide = Star(self.source, [each]).joined(relations)
            keyed = (Not(IsNull(wide.column(name))) for name in each.keys)
            missed = (IsNull(wide.column(each.prefixed(name))) for name in each.keys.values())
            if rows(Limit(Filter(wide.plan, And((*keyed, *missed))), 1), engine, budget):
                raise UserError(
                    gettext(
                        "A grant shows only some rows of the dimension {dimension}, and rows of {source} "
                        "have no match among them, so the result could be wrong. "
                        "Request permission for all its rows, or turn that association off."
                    ).format(dimension=each.dimension, source=self.source)
                )

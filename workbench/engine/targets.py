"""The terms of a write into a stored table, which need no data stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from workbench.engine.plan import DataFile
from workbench.engine.types import Field
from workbench.engine.words import gettext

Samples = dict[str, list[tuple[Any, ...]]]
"""Some of the rows that are deleted, replaced (as they will be) and added, under those words."""


def no_samples() -> Samples:
    return {"deleted": [], "replaced": [], "added": []}


@dataclass(frozen=True)
class Target:
    """It need not be stored yet: a trial run writes to one that is only planned."""

    name: str
    fields: tuple[Field, ...]
    key: Sequence[str] = ()
    partition_by: Sequence[str] = ()

    @classmethod
    def of(cls, dataset: Any) -> Self:
        return cls(str(dataset), dataset.fields, dataset.primary_key, dataset.partition_by)

    def misfit(self, field: Field, value: str) -> str:
        return gettext(
            "The field “{field_name}” of {target_name} is {type}, and {misfit} does not fit it. "
            "Convert the values before they are written."
        ).format(field_name=field.name, target_name=self.name, type=field.type, misfit=value)

    @property
    def structure(self) -> tuple[object, ...]:
        return tuple(self.fields), tuple(self.key), tuple(self.partition_by)


@dataclass(frozen=True)
class Batch:
    """New rows in the target's structure, each key once. It may be prepared often, and committed once."""

    target: Target
    files: Sequence[DataFile]
    repeated: int = 0


@dataclass(frozen=True)
class Counts:
    deleted: int = 0
    replaced: int = 0
    added: int = 0
    repeated: int = 0
    held_back: int = 0

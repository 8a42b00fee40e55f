"""A benchmark's input."""

from dataclasses import dataclass

from workbench.engine.plan import DataFile
from workbench.engine.relation import Relation
from workbench.engine.types import Field


@dataclass(frozen=True)
class Stored:
    """In the files, the fields are c0, c1 and so on."""

    fields: tuple[Field, ...]
    files: list[DataFile]

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def relation(self) -> Relation:
        return Relation.scan(self.fields, self.files)

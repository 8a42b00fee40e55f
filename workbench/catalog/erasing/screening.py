"""Keeps erased entities out of whatever is written to a dataset that has their ID."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from workbench.catalog.erasing import digests
from workbench.catalog.erasing.marks import Mark, marks_of
from workbench.catalog.erasing.models import Erasure
from workbench.catalog.models import Dataset
from workbench.engine.disk import disk_errors
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile
from workbench.engine.types import Field

if TYPE_CHECKING:
    from workbench.engine.rewriting import Stage


@dataclass(frozen=True)
class Screen:
    tests: tuple[tuple[Mark, frozenset[str]], ...] = ()
    """Each ID field, with the digests that it must not hold."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Screen":
        in_project = Q(project=dataset.project_id) | Q(project__development=dataset.project_id)
        if not (erased := digests_by_type(Erasure.objects.filter(in_project))):
            return cls()
        return cls(
            tuple(
                (each, erased[each.entity_type]) for each in marks_of(dataset) if each.entity_type in erased
            )
        )

    def places(self, fields: Sequence[Field]) -> list[tuple[int, frozenset[str]]]:
        return [(at, erased) for mark, erased in self.tests if (at := mark.place_in(fields)) is not None]

    def passed(self, stage: "Stage", fields: Sequence[Field], file: DataFile) -> list[DataFile]:
        """The file itself, if it has no such row."""
        if not (places := self.places(fields)):
            return [file]
        from workbench.engine.rewriting import Rewriter  # Only work on rows imports the data stack.

        stage.budget.check()
        with disk_errors("The rows of erased entities could not be left out"):
            return Rewriter(stage, fields).without(
                file, [(at, digests.among(erased)) for at, erased in places]
            )


def digests_by_type(erasures: QuerySet[Erasure]) -> dict[str, frozenset[str]]:
    found = list(erasures.exclude(digest="").order_by().values_list("entity_type", "digest", "seal"))
    if found and {seal for *_, seal in found} != {digests.digester()("")}:
        raise UserError(
            gettext(
                "Entities were erased under another secret key than this site has, so their rows cannot be "
                "told. A site administrator must bring that key back, or lift those erasures and make them "
                "again."
            )
        )
    return {
        type: frozenset(digest for of, digest, _ in found if of == type) for type in {t for t, *_ in found}
    }


@dataclass(frozen=True)
class Screened:
    """What a write has been through so far."""

    screen: Screen = Screen()
    paths: frozenset[str] = frozenset()
    dropped: int = 0

    @property
    def notes(self) -> list[str]:
        rows = f"{self.dropped:,} row{'s' * (self.dropped > 1)}"
        return [f"Left out {rows} of entities that were erased."] * bool(self.dropped)


def screen(
    dataset: Dataset, stage: "Stage", fields: Sequence[Field], files: Sequence[DataFile], before: Screened
) -> tuple[Sequence[DataFile], Screened]:
    """The dataset's own files are the erasure's to rewrite. One that it has since replaced counts as new."""
    if not (now := Screen.of(dataset)).tests:
        return files, before
    clean = set(before.paths if before.screen == now else ())
    stored, kept = set(dataset.files.values_list("name", flat=True)), list[DataFile]()
    for file in files:
        if file.path in clean or file.path.rpartition(os.sep)[2] in stored:
            kept.append(file)
        else:
            kept += (passed := now.passed(stage, fields, file))
            clean.update(each.path for each in passed)
    dropped = sum(file.rows for file in files) - sum(file.rows for file in kept)
    return kept, Screened(now, frozenset(clean), before.dropped + dropped)

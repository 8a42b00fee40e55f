"""Which days differ between two versions. Fingerprints add up, so each file is hashed only once."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from scheduling.kinds import DatedInput
from scheduling.staleness.days import day_of
from scheduling.staleness.models import Fingerprint
from workbench.catalog import reading
from workbench.catalog.models import Dataset, StoredFile, Version
from workbench.engine.budget import Budget
from workbench.engine.expressions import Literal
from workbench.engine.plan import Plan, Scan
from workbench.engine.relation import Relation
from workbench.engine.trees import rewritten
from workbench.engine.types import DATE
from workbench.projects.access import Forbidden
from workbench.projects.limits import Limits
from workbench.projects.models import User

FILES_IN_MEMORY = 4096
NO_DAY = ""
# A row's count rides above its hash, so that one number stands for both.
ONE_ROW = 2**128


@dataclass(frozen=True)
class Difference:
    changes: dict[str, str]
    """For each day that differs, a digest of how. Without a date field, all rows are of `NO_DAY`."""
    removed: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Recipe:
    dataset: Dataset
    names: tuple[str, ...]
    date_field: str | None
    format: str | None
    rows: frozenset[str]

    @property
    def digest(self) -> str:
        parts = [self.dataset.view_fields, self.names, self.date_field, self.format, *sorted(self.rows)]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Fingerprints:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._loaded: dict[tuple[int, str], dict[str, int]] = {}
        self._relation = lru_cache(maxsize=2)(_relation)

    def difference(
        self, user: User, dataset: Dataset, old: Version, new: Version, dated: DatedInput | None
    ) -> Difference:
        """A field that a dated source has gained or lost changes no metric, so only the others count."""
        limits = reading.limits_for(user, dataset)
        old_names, new_names = (_names(dataset, each, limits) for each in (old, new))
        if not dated and old_names != new_names:
            return Difference({NO_DAY: " ".join(sorted(new_names))})
        field, format = (dated.field, dated.format) if dated else (None, None)
        recipe = _Recipe(dataset, tuple(sorted(old_names & new_names)), field, format, limits.rows)
        old_files, new_files = (set(each.parts.values_list("file", flat=True)) for each in (old, new))
        if old_files <= new_files:
            old_files, new_files = set(), new_files - old_files
        before, after = self._sum(user, old, old_files, recipe), self._sum(user, new, new_files, recipe)
        changes = {
            day: f"{after[day] - before[day]:x}" for day in before | after if before[day] != after[day]
        }
        return Difference(changes, frozenset(before.keys() - after.keys()))

    def _sum(self, user: User, version: Version, files: Iterable[int], recipe: _Recipe) -> Counter[str]:
        total: Counter[str] = Counter()
        digest = recipe.digest
        if len(self._loaded) > FILES_IN_MEMORY:
            self._loaded.clear()
        for file in files:
            if (file, digest) not in self._loaded:
                stored = Fingerprint.objects.filter(file=file, recipe=digest).first()
                days = (stored or self._take(user, version, file, recipe)).days
                self._loaded[file, digest] = {day: n * ONE_ROW + hashes for day, (n, hashes) in days.items()}
            total.update(self._loaded[file, digest])
        return total

    def _take(self, user: User, version: Version, file_id: int, recipe: _Recipe) -> Fingerprint:
        from scheduling.staleness.hashing import sum_by_day  # Only work on rows imports the data stack.

        file = StoredFile.objects.get(pk=file_id)
        source = self._relation(user, recipe.dataset, version.pk, recipe.rows)
        row_day = day_of(source, recipe.date_field, recipe.format) if recipe.date_field else None
        columns = [source.column(name) for name in recipe.names]
        days = sum_by_day(_only(source.plan, file), columns, row_day or Literal(None, DATE), self._budget)
        return Fingerprint.objects.get_or_create(file=file, recipe=recipe.digest, defaults={"days": days})[0]


def _relation(user: User, dataset: Dataset, version_id: int, rows: frozenset[str]) -> Relation:
    snapshot = reading.read_version(user, dataset, version_id)
    if snapshot.limits.rows != rows:
        # What is stored under the recipe would be of other rows than it says.
        raise Forbidden(f"The row grants on {dataset} changed while it was compared.")
    return snapshot.relation


def _names(dataset: Dataset, version: Version, limits: Limits) -> set[str]:
    names = {name for name, _ in (dataset if dataset.view_of_id else version).schema}
    return names.difference(limits.hidden(names))


def _only(plan: Plan, file: StoredFile) -> Plan:
    def narrowed(node: Plan) -> Plan:
        if isinstance(node, Scan):
            return replace(
                node, files=tuple(each for each in node.files if Path(each.path).name == file.name)
            )
        return node

    return rewritten(plan, narrowed)

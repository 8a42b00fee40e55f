"""The folder that keeps one definition's roster and partials.

Its files never change, and an index names those that belong together. So whatever happens to the folder
meanwhile, a reader finds either what belongs together or a file missing.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

import filelock
import pyarrow as pa
from pydantic import BaseModel, ValidationError

from workbench.engine.budget import Budget
from workbench.engine.daily.cache import KEPT_SECONDS
from workbench.engine.daily.roster import Roster
from workbench.engine.disk import Syncer
from workbench.engine.frames.batches import whole

_INDEX, _LOCK = "index.json", "lock"
_WAIT_SECONDS = 0.05


class Kept(BaseModel):
    file: str
    size: int
    nameless: dict[date, int]
    """Each day that has a readable row, with the number of its wanted rows that have no entity."""
    address: str = ""
    used: float = 0


class Index(BaseModel):
    roster: str = ""
    partials: dict[str, Kept] = {}
    """By their slices' fingerprints."""


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._syncer = Syncer()

    @contextmanager
    def opened(self, budget: Budget) -> Iterator[Index]:
        """Runs take turns here, so that none repeats another's work. Changes to the index are saved."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with _locked(self.folder / _LOCK, budget):
            index = Index()
            with suppress(FileNotFoundError, ValidationError):
                index = Index.model_validate_json((self.folder / _INDEX).read_bytes())
            yield index
            self._save(index)

    def _save(self, index: Index) -> None:
        self._syncer.finish()
        since = time.time() - KEPT_SECONDS
        index.partials = {key: each for key, each in index.partials.items() if each.used > since}
        (draft := self.folder / uuid.uuid4().hex).write_text(index.model_dump_json())
        draft.replace(self.folder / _INDEX)
        named = {_INDEX, _LOCK, index.roster, *(each.file for each in index.partials.values())}
        for path in self.folder.iterdir():
            if path.name not in named:
                path.unlink(missing_ok=True)

    def put(self, table: pa.Table) -> tuple[str, int]:
        """The file's name and size. It is durable before an index names it."""
        path = self.folder / f"{uuid.uuid4().hex}.arrow"
        with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
            writer.write_table(table)
        self._syncer.start(path)
        return path.name, path.stat().st_size

    def get(self, name: str) -> pa.Table:
        with pa.memory_map(str(self.folder / name)) as source:
            return pa.ipc.open_file(source).read_all()

    def put_roster(self, roster: Roster) -> str:
        return self.put(pa.table({"id": roster.ids, "code": roster.codes}))[0]

    def get_roster(self, name: str) -> Roster:
        table = self.get(name)
        return Roster(whole(table["id"]), table["code"].to_numpy())


@contextmanager
def _locked(path: Path, budget: Budget) -> Iterator[None]:
    lock = filelock.FileLock(path)
    while not lock.is_locked:
        budget.check()
        with suppress(filelock.Timeout):
            lock.acquire(_WAIT_SECONDS, poll_interval=_WAIT_SECONDS / 5)
    try:
        yield
    finally:
        lock.release()

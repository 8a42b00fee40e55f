"""A cluster at the service of one piece of work: it reads the data files, and writes beside them."""

import re
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from sqlglot import exp

from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile, Plan
from workbench.engine.spark.address import FOLDER_PREFIX, Address
from workbench.engine.spark.dialect import printed
from workbench.engine.spark.executor import RemoteRows
from workbench.engine.spark.session import Session
from workbench.engine.sql.terms import sql_type
from workbench.engine.types import Type
from workbench.engine.words import gettext

SUMMED_BYTES = 2**27


@contextmanager
def on_cluster(address: Address, budget: Budget) -> Iterator[Budget]:
    """The same budget, under which plans are executed on the cluster."""
    cluster = Cluster(address, session := Session(address, budget))
    try:
        session.connect()
        yield replace(budget, cluster=cluster)
    finally:
        session.close()
        shutil.rmtree(cluster.folder, ignore_errors=True)


class Cluster:
    def __init__(self, address: Address, session: Session) -> None:
        self.address, self.session = address, session
        self.folder = address.root / f"{FOLDER_PREFIX}{uuid.uuid4().hex}"
        self._views: dict[tuple[tuple[str, ...], str], str] = {}

    def rows(self, plan: Plan, budget: Budget) -> RemoteRows:
        return RemoteRows(plan, budget)

    def own(self, tables: object) -> RemoteRows:
        """Work on a cluster stores nothing but what `rows` gives, so no row passes through the worker."""
        assert isinstance(tables, RemoteRows)
        return tables

    def view(self, paths: Sequence[str], columns: Mapping[str, Type]) -> str:
        # Spark reads no file without a column, and takes one that is missing for NULL.
        schema = (
            ", ".join(f"{name} {printed(sql_type(type))}" for name, type in columns.items()) or "none INT"
        )
        if (key := (tuple(paths), schema)) not in self._views:
            rows = self.session.spark.read.schema(schema).parquet(*map(self._glob, paths))
            placed = rows.selectExpr("*", "_metadata.file_name", "_metadata.row_index")
            name = f"files{len(self._views)}"
            self.session.call(lambda: placed.createOrReplaceTempView(name))
            self._views[key] = name
        return self._views[key]

    def _glob(self, path: str) -> str:
        """Spark takes every path that it reads for one."""
        return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", self.address.remote(Path(path)))

    def with_checksums(self, files: Sequence[DataFile]) -> list[DataFile]:
        """Spark holds a file whole to sum it, so the largest get None, and `verify` gives them theirs."""
        sums = {}
        if globs := [self._glob(file.path) for file in files if file.size <= SUMMED_BYTES]:
            contents = self.session.spark.read.format("binaryFile").load(globs)
            found = self.session.call(contents.selectExpr("_metadata.file_name", "crc32(content)").collect)
            sums = {name: f"{checksum:08x}" for name, checksum in found}
        return [replace(file, checksum=sums.get(Path(file.path).name)) for file in files]

    def fetch(self, query: exp.Expr) -> pa.Table:
        """The only way by which values come to the worker."""
        sql = printed(query)
        return self.session.call(lambda: self.session.spark.sql(sql).toArrow())

    def write(self, query: exp.Expr, file_rows: int) -> list[Path]:
        """Parquet files with the rows in order. They go with the session, unless they are moved away."""
        sql, folder = printed(query), self.folder / uuid.uuid4().hex
        if not self.folder.exists():
            self.folder.mkdir(parents=True)
            # The cluster may write as another user, who has the data folder's rights.
            shutil.copymode(self.address.root, self.folder)
        options = {"compression": "snappy", "maxRecordsPerFile": file_rows}
        self.session.call(
            lambda: self.session.spark.sql(sql).write.options(**options).parquet(self.address.remote(folder))
        )
        if not (parts := list(folder.glob("part-*.parquet"))):
            raise UserError(
                gettext(
                    "The compute source {name} wrote to {path}, but the files are not in Tagloom's data "
                    "folder. An administrator must correct that path."
                ).format(name=self.address.name, path=self.address.remote(self.folder))
            )
        return sorted(
            parts, key=lambda part: list(map(int, re.findall(r"^part-(\d+)-.*c(\d+)\.", part.name)[0]))
        )

    def linked(self, files: Sequence[DataFile], width: int) -> list[Path] | None:
        """Second names for files, if they are this session's and that wide. It spares writing them again."""
        paths = [Path(file.path) for file in files]
        if not all(
            path.is_relative_to(self.folder) and pq.read_metadata(path).num_columns == width for path in paths
        ):
            return None
        links = [path.with_name(f"{uuid.uuid4().hex}.parquet") for path in paths]
        try:
            for link, path in zip(links, paths, strict=True):
                link.hardlink_to(path)
        except OSError:
            return None  # Not all shared storage has hard links.
        return links

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import ClassVar

import pyarrow as pa

from etl.connections.models import Connection
from etl.connections.tables import Column, Span, Table
from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.types import Field

CONNECT_SECONDS = 10


class Session(ABC):
    """It can only read, until `writing` is entered. Instants go both ways as UTC."""

    errors: ClassVar[tuple[type[Exception], ...]]
    longest_name: ClassVar[int]
    """In bytes."""
    upserts_by_any_key: ClassVar[bool]

    def __init__(self, connection: Connection, budget: Budget) -> None:
        self.connection, self.budget = connection, budget

    @staticmethod
    @abstractmethod
    def explain(error: Exception) -> tuple[str, bool]:
        """One of `errors` in words, and whether it has ended the session."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def schemas(self) -> list[str]: ...

    @abstractmethod
    def tables(self, schema: str) -> dict[str, str]:
        """Each one's comment, by its name."""

    @abstractmethod
    def describe(self, schema: str, name: str) -> Table | None: ...

    @abstractmethod
    def emptied_with(self, table: Table) -> list[str]:
        """The other tables whose rows would change if its rows were deleted, as `schema.table`."""

    @abstractmethod
    def snapshot(self, schema: str, name: str) -> None:
        """From here on all reads see the same rows and columns of the table, if it exists."""

    @abstractmethod
    def read(
        self, table: Table, columns: Sequence[Column], span: Span | None = None, limit: int | None = None
    ) -> Tables:
        """Every value as the text that the database spells, with dates in ISO 8601."""

    @abstractmethod
    def writing(self, schema: str, name: str) -> AbstractContextManager[None]:
        """Waits for other deliveries to the table. What is written within takes effect at `commit`."""

    @abstractmethod
    def create(
        self,
        schema: str,
        name: str,
        fields: Sequence[Field],
        key: Sequence[str],
        comment: str,
        rows: Iterable[pa.Table],
    ) -> None: ...

    @abstractmethod
    def replace(self, table: Table, names: Sequence[str], rows: Iterable[pa.Table]) -> None: ...

    @abstractmethod
    def upsert(
        self, table: Table, names: Sequence[str], key: Sequence[str], rows: Iterable[pa.Table]
    ) -> None:
        """`rows` have each key once."""

    @abstractmethod
    def commit(self) -> None: ...

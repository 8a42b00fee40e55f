from typing import Literal

from pydantic import Field

from etl.connections.tables import TableName
from scheduling.definitions import JobDefinition
from workbench.engine.definitions import Code, Definition, Reference


class Destination(TableName):
    mode: Literal["replace", "upsert"] = "replace"
    key: list[str] = []


class File(Definition):
    folder: Code
    format: Literal["csv", "xlsx"] = "csv"


class DeliveryDefinition(JobDefinition):
    kind: Literal["delivery"]
    source: Reference
    fields: list[str] = []
    """With none, all that the source has."""
    table: Destination | None = None
    file: File | None = None
    email: list[str] = Field(default=[], max_length=100)
    """The usernames of those who get a link."""

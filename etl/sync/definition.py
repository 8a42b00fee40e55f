from typing import Annotated, Literal

from django.utils.translation import gettext_lazy as _
from pydantic import AfterValidator, Field

from etl.connections.tables import OutsideName, TableName
from scheduling.definitions import JobDefinition
from workbench.engine import types
from workbench.engine.definitions import Definition
from workbench.engine.types import Type

TypeName = Annotated[str, AfterValidator(lambda text: str(Type.parse(text)))]
USUAL_MINUTES = 60
MODES = {"full": _("Full"), "by_date": _("By business date"), "incremental": _("Incremental")}


class Extract(Definition):
    """All that decides which rows and values a sync gets."""

    table: TableName
    columns: dict[OutsideName, TypeName] = Field(min_length=1, max_length=2000)
    """Each with the type that it had when it was picked. A run stops at another."""
    take_as: dict[OutsideName, TypeName] = {}
    mode: Literal["full", "by_date", "incremental"] = "full"
    date: str = ""
    cursor: str = ""
    key: list[str] = []
    unfit: Literal["stop", "empty"] = "stop"
    """For a value that its type here cannot hold, such as a zero date."""

    @property
    def fields(self) -> tuple[types.Field, ...]:
        return tuple(
            types.Field(name, Type.parse(self.take_as.get(name, type))) for name, type in self.columns.items()
        )


class SyncDefinition(Extract, JobDefinition):
    kind: Literal["sync"]
    look_back: int | None = Field(default=None, ge=0, le=10**9)
    """Minutes for a timestamp cursor, days for a date, and else its own units."""
    left_out: list[OutsideName] = []
    """The columns that were seen and not picked, and so are not offered as new."""

    @property
    def margin(self) -> int:
        """A row often gets its time well before it is committed, so a time has a look-back unless told."""
        usual = USUAL_MINUTES if self.columns.get(self.cursor) == str(types.TIMESTAMP) else 0
        return usual if self.look_back is None else self.look_back

    @property
    def margin_unit(self) -> str:
        return {"timestamp": "minute", "date": "day"}.get(self.columns.get(self.cursor, ""), "")

    @property
    def extract(self) -> str:
        return self.model_dump_json(include=set(Extract.model_fields))

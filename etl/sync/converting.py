"""Turns the texts that a database spells into values, changing none."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
from django.utils.translation import gettext

from etl.connections import zones
from etl.connections.models import Connection
from etl.connections.tables import Column
from workbench.engine.arrow import arrow_type
from workbench.engine.errors import UserError
from workbench.engine.failures import quoted
from workbench.engine.fitting import Misfit, fit
from workbench.engine.types import BOOLEAN, DATE, TEXT, TIMESTAMP, Kind, Type
from workbench.engine.values import Value, parse_value


@dataclass
class Converter:
    connection: Connection
    zone: ZoneInfo
    empties_unfit: bool
    emptied: Counter[str] = field(default_factory=Counter)

    def convert(self, texts: pa.Array, column: Column, type: Type) -> pa.Array:
        try:
            return self._all(texts, column, type)
        except (ValueError, OverflowError, Misfit):
            coded = texts.dictionary_encode()
            distinct = [self._one(text, column, type) for text in coded.dictionary.to_pylist()]
            values = pa.array(distinct, arrow_type(type)).take(coded.indices)
            self.emptied[column.name] += values.null_count - texts.null_count
            return values

    def _all(self, texts: pa.Array, column: Column, type: Type) -> pa.Array:
        if type == TEXT:
            return texts
        if type == BOOLEAN:
            return pc.equal(texts, "t")
        if column.trait == "unbounded" and type.kind is Kind.DECIMAL:
            return fit(pa.chunked_array([texts]), type).chunk(0)
        has_offset = type == TIMESTAMP and pc.any(pc.ends_with(texts, "+00")).as_py()
        values = (texts.cast(pa.timestamp("us", "UTC")) if has_offset else texts).cast(arrow_type(type))
        if type.is_temporal:
            pc.min(values).as_py()  # Arrow has a year 0, and Python raises for it.
        if type == TIMESTAMP:
            return zones.move(values, zones.zone_of(column, self.connection), self.zone)
        return values

    def _one(self, text: str, column: Column, type: Type) -> Value | None:
        try:
            if type == TIMESTAMP:
                time = datetime.fromisoformat(text).replace(tzinfo=None)
                return zones.move_one(time, zones.zone_of(column, self.connection), self.zone)
            return date.fromisoformat(text) if type == DATE else parse_value(text, type)
        except ValueError:
            if self.empties_unfit:
                return None
            where = (
                " " + gettext("in {zone}").format(zone=zones.zone_of(column, self.connection))
                if type == TIMESTAMP
                else ""
            )
            raise UserError(
                gettext(
                    "The column “{name}” has {value}, which is no {type}{where} that Tagloom can hold. "
                    "Edit the sync: take the column as text or another type, or store such values as NULL."
                ).format(name=column.name, value=quoted(text), type=type, where=where)
            ) from None

    @property
    def notes(self) -> list[str]:
        return [
            gettext("Values of “{name}” that do not fit its type, and are stored as NULL: {count:,}.").format(
                name=name, count=count
            )
            for name, count in self.emptied.items()
            if count
        ]

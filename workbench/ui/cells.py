"""How one value is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from urllib.parse import quote

from workbench.engine.types import Type
from workbench.engine.values import Value, value_text


@dataclass(frozen=True)
class Cell:
    text: str
    style: str = ""
    label: str = ""
    url: str = ""


@dataclass(frozen=True)
class Heading:
    name: str
    type: Type
    comment: str = ""
    is_identifier: bool = False
    """Digits that name something are not grouped."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """A lookup table's names, by code."""
    link: str = ""
    """An address that each value completes."""

    @property
    def style(self) -> str:
        return "number" if self.type.is_number and not self.is_identifier and not self.labels else ""

    def text(self, value: Value) -> str:
        if self.is_identifier or isinstance(value, bool):
            return value_text(value)
        if isinstance(value, Decimal):
            return f"{value:,f}"
        if isinstance(value, float):
            return f"{value:,.12g}"
        return f"{value:,}" if isinstance(value, int) else value_text(value)

    def cell(self, value: Value | None) -> Cell:
        if value is None:
            return Cell("NULL", f"null {self.style}")
        url = self.link and self.link + quote(value_text(value), safe="")
        return Cell(self.text(value), self.style, self.labels.get(value_text(value), ""), url)

"""How one value is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape
from urllib.parse import quote

from django.utils.safestring import SafeString

from workbench.engine.types import Type
from workbench.engine.values import Value, value_text


@dataclass(frozen=True)
class Cell:
    text: str
    style: str = ""
    label: str = ""
    url: str = ""

    def html(self) -> SafeString:
        """A template would take longer over a grid's cells than over all the rest of its page."""
        text = escape(_shortened(self.text, 200))
        title = f' title="{escape(_shortened(self.text, 2000))}"' if len(self.text) > 40 else ""
        if self.url:
            text = f'<a href="{escape(self.url)}" hx-boost="false">{text}</a>'
        elif self.label:
            text = f'{escape(self.label)} <span class="code">{escape(self.text)}</span>'
        return SafeString(f'<td class="{escape(self.style)}"{title}>{text}</td>')


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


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

"""A field's profile as a bar chart."""

import json
import re
from dataclasses import dataclass

from django.utils.translation import gettext

from workbench.engine.profiles import Bar, Profile
from workbench.engine.types import Kind
from workbench.engine.values import Value
from workbench.ui.cells import Heading

RANGE_LENGTH = 15


@dataclass(frozen=True)
class Chart:
    heading: Heading
    profile: Profile

    @property
    def bars(self) -> list[tuple[str, int]]:
        return [(self._label(bar), bar.count) for bar in self.profile.bars]

    @property
    def other_values(self) -> int:
        """How many have no bar. One bar for them all would flatten the rest."""
        return self.profile.distinct - len(self.profile.bars) if self.profile.others else 0

    @property
    def ticks(self) -> list[str]:
        """A bare edge would read as a value, so where ranges are too long it says that a bar starts there."""
        bars = self.profile.bars
        ranges = [self._range(bar) for bar in bars]
        fit = all(len(text) <= RANGE_LENGTH for text in ranges if text)
        return [
            self._label(bar)
            if text is None
            else text
            if fit
            else gettext("from {edge}").format(edge=self._edge(bar.low))
            for bar, text in zip(bars, ranges, strict=True)
        ]

    @property
    def config(self) -> str:
        return json.dumps({"bars": self.bars, "ticks": self.ticks, "horizontal": self.horizontal})

    @property
    def horizontal(self) -> bool:
        """Words need room to be read."""
        type = self.heading.type
        return bool(self.heading.labels) or not (type.is_number or type.is_temporal)

    @property
    def filled(self) -> int:
        return self.profile.rows - self.profile.nulls

    @property
    def coverage(self) -> str:
        """Rounded so that 100% means all, and 0% none."""
        if self.filled in (0, self.profile.rows):
            return "100%" if self.filled else "0%"
        return f"{min(max(self.filled / self.profile.rows, 0.001), 0.999):.1%}"

    @property
    def extremes(self) -> list[str]:
        return [
            self.heading.text(value) for value in (self.profile.low, self.profile.high) if value is not None
        ]

    def _edge(self, edge: Value | None) -> str | None:
        return None if edge is None else re.sub(r"\.0+$| 00:00:00$", "", self.heading.text(edge))

    def _range(self, bar: Bar) -> str | None:
        """None for a bar of one value, or with an open end."""
        low, high = self._edge(bar.low), self._edge(bar.high)
        if low is None or high is None or bar.low == bar.high:
            return None
        return (
            gettext("{low} to {high}").format(low=low, high=high)
            if "-" in low + high
            else f"{low}\N{EN DASH}{high}"
        )

    def _label(self, bar: Bar) -> str:
        low, high = self._edge(bar.low), self._edge(bar.high)
        if bar.low == bar.high:
            cell = self.heading.cell(bar.low)
            return cell.label or cell.text or gettext("(empty text)")
        if self.heading.type.kind not in (Kind.INTEGER, Kind.DATE) and high is not None:
            return f"< {high}" if low is None else gettext("{low} to < {high}").format(low=low, high=high)
        return (
            f"≤ {high}"
            if low is None
            else f"≥ {low}"
            if high is None
            else gettext("{low} to {high}").format(low=low, high=high)
        )

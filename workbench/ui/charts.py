"""A field's profile as a bar chart."""

import json
import re
from dataclasses import dataclass

from workbench.engine.profiles import Bar, Profile
from workbench.engine.types import Kind
from workbench.engine.values import Value
from workbench.ui.cells import Heading


@dataclass(frozen=True)
class Chart:
    heading: Heading
    profile: Profile

    @property
    def bars(self) -> list[tuple[str, int]]:
        bars = [(self._label(bar), bar.count) for bar in self.profile.bars]
        return [*bars, ("All others", self.profile.others)] if self.profile.others else bars

    @property
    def config(self) -> str:
        is_histogram = self.profile.shape == "histogram"
        ticks = map(self._tick, self.profile.bars) if is_histogram else (label for label, _ in self.bars)
        return json.dumps({"bars": self.bars, "ticks": list(ticks), "horizontal": self.horizontal})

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

    def _tick(self, bar: Bar) -> str | None:
        """The axis has room only for where a bar starts."""
        return self._label(bar) if None in (bar.low, bar.high) else self._edge(bar.low)

    def _label(self, bar: Bar) -> str:
        low, high = self._edge(bar.low), self._edge(bar.high)
        if bar.low == bar.high:
            cell = self.heading.cell(bar.low)
            return cell.label or cell.text or "(empty text)"
        if self.heading.type.kind not in (Kind.INTEGER, Kind.DATE) and high is not None:
            return f"< {high}" if low is None else f"{low} to < {high}"
        return f"≤ {high}" if low is None else f"≥ {low}" if high is None else f"{low} to {high}"

"""The pieces that the sentences of a load's report are made of."""

from collections.abc import Sequence
from dataclasses import dataclass

_SHOWN_LENGTH = 60
_SHOWN_NAMES = 8


@dataclass
class Tally:
    """How often something happened, and on which line it first did."""

    count: int = 0
    line: int = 0

    def add(self, line: int, count: int = 1) -> None:
        self.line = self.line or line
        self.count += count

    def text(self, noun: str) -> str:
        return f"{counted(self.count, noun)} ({'line' if self.count == 1 else 'first on line'} {self.line:,})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    return f"“{text[:_SHOWN_LENGTH]}…”" if len(text) > _SHOWN_LENGTH else f"“{text}”"


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN_NAMES:,} more" if len(names) > _SHOWN_NAMES else ""
    return ", ".join(map(quoted, names[:_SHOWN_NAMES])) + more

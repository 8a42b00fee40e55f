"""What all ways of writing a value have in common, and the simplest: true and false."""

import re
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.types import BOOLEAN, Type


@dataclass(frozen=True)
class Cell:
    line: int
    text: str


@dataclass(frozen=True)
class Values:
    """Distinct texts from one block of a column, in the order in which they first appear."""

    texts: pa.Array
    column: pa.DictionaryArray
    lines: np.ndarray
    written: pa.Array | None = None
    """As the column has them, if a notation has respelled the texts."""

    def cell(self, at: int) -> Cell:
        text = (self.texts if self.written is None else self.written)[at]
        code = pc.index(self.column.dictionary, text)
        return Cell(int(self.lines[pc.index(self.column.indices, code.as_py()).as_py()]), text.as_py())

    def first(self, where: pa.Array | np.ndarray) -> Cell | None:
        found = np.flatnonzero(where)
        return self.cell(int(found[0])) if len(found) else None

    def first_unlike(self, pattern: str) -> Cell | None:
        # Most notations fail at once, and Arrow compiles its pattern anew for each call.
        if not re.match(pattern, self.texts[0].as_py()):
            return self.cell(0)
        return self.first(pc.invert(pc.match_substring_regex(self.texts, pattern)))


def may_hold(texts: pa.Array, character: str) -> bool:
    """A search of the array for its first byte, many times faster than one of each value."""
    data = texts.buffers()[2]
    return data is not None and character.encode()[0] in data.to_pybytes()


class Notation(Protocol):
    """One way in which a whole column may be written. It keeps what it has learnt of that column."""

    def admit(self, values: Values) -> Cell | None:
        """Takes in more values, or gives the first that is not written this way."""

    def settle(self) -> Type | Cell:
        """The type that holds all the values, or else one that stands in the way."""

    def convert(self, texts: pa.Array, type: Type) -> pa.Array:
        """Admitted texts, with no NULL among them, as values."""


class Truth:
    def admit(self, values: Values) -> Cell | None:
        return values.first_unlike("(?i)^(?:true|false)$")

    def settle(self) -> Type:
        return BOOLEAN

    def convert(self, texts: pa.Array, type: Type) -> pa.Array:
        return pc.equal(pc.ascii_lower(texts), "true")

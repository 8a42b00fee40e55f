"""Gives each entity a code for good, so that kept partials are added up with no look-up by ID."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.engine.expressions import Column
from workbench.engine.frames.batches import spans, whole
from workbench.engine.frames.keys import Keys, Speller
from workbench.engine.frames.numbering import Numbering
from workbench.engine.frames.ranking import first_rows
from workbench.engine.plan import SortKey
from workbench.engine.types import Type


@dataclass(frozen=True)
class Roster:
    ids: pa.Array
    """In order."""
    codes: NDArray[np.int32]
    """Each one's code. They are 0, 1, 2… in some order."""

    @classmethod
    def empty(cls, type: pa.DataType) -> "Roster":
        return cls(pa.array([], type), np.empty(0, np.int32))

    def __len__(self) -> int:
        return len(self.codes)


class Enrolment:
    """Finds the codes of a roster's entities, and gives the next ones to those that it lacks."""

    def __init__(self, roster: Roster, type: Type) -> None:
        self.speller, self._id = Speller(), Column.new(type)
        self._roster, self._numbering = roster, Numbering(len(roster))
        self._new = [roster.ids[:0]]
        self._code_of = np.empty(len(roster), np.int32)
        for span in spans(len(roster)):
            ids = roster.ids[span]
            self._code_of[self._numbering.add(self.speller.spell([ids], len(ids)))[0]] = roster.codes[span]

    def codes(self, ids: pa.Array, keys: Keys) -> NDArray[np.int32]:
        numbers, examples = self._numbering.add(keys)
        self._new.append(ids.take(examples))
        codes = numbers.astype(np.int32)
        if known := len(self._roster):
            np.copyto(codes, self._code_of.take(numbers, mode="clip"), where=numbers < known)
        return codes

    def roster(self) -> Roster:
        old, new = self._roster, whole(pa.chunked_array(self._new))
        if not len(new):
            return old
        order = first_rows({self._id.id: new}, (SortKey(self._id),), len(new))
        added = Roster(new.take(order), (order + len(old)).astype(np.int32))
        return _merged(old, added) if len(old) else added


def _merged(old: Roster, new: Roster) -> Roster:
    places = pc.search_sorted(old.ids, new.ids).to_numpy().astype(np.intp)
    order = np.insert(np.arange(len(old)), places, np.arange(len(old), len(old) + len(new)))
    return Roster(
        pa.concat_arrays([old.ids, new.ids]).take(order), np.concatenate([old.codes, new.codes])[order]
    )

"""Gives each entity a code for good, so that kept partials are added up with no look-up by ID."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.engine.expressions import Column
from workbench.engine.frames.batches import rows_where, whole
from workbench.engine.frames.keys import Keys, Speller
from workbench.engine.frames.numbering import Numbering, grown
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
        self._roster, self._numbering = roster, Numbering()
        self._new, self._size = [roster.ids[:0]], len(roster)
        self._code_of = np.empty(0, np.int32)

    def codes(self, ids: pa.Array, keys: Keys) -> NDArray[np.int32]:
        met = self._numbering.size
        numbers, examples = self._numbering.add(keys)
        if not len(self._roster):
            self._new.append(ids.take(examples))
            return numbers.astype(np.int32)
        self._code_of = grown(self._code_of, self._numbering.size)
        self._code_of[met : self._numbering.size] = self._enrol(ids.take(examples))
        return self._code_of.take(numbers)

    def _enrol(self, ids: pa.Array) -> NDArray[np.int32]:
        """A night brings few of the roster's entities, so searching for them beats hashing it all."""
        order = self._order(ids)
        ids, known = ids.take(order), self._roster
        places = np.minimum(pc.search_sorted(known.ids, ids).to_numpy(), len(known) - 1)
        codes = np.empty(len(ids), np.int32)
        codes[order] = known.codes[places]
        new = rows_where(pc.not_equal(known.ids.take(places), ids))
        codes[order[new]] = np.arange(self._size, self._size + len(new))
        self._new.append(ids.take(new))
        self._size += len(new)
        return codes

    def _order(self, ids: pa.Array) -> NDArray[np.intp]:
        return first_rows({self._id.id: ids}, (SortKey(self._id),), len(ids))

    def roster(self) -> Roster:
        old, new = self._roster, whole(pa.chunked_array(self._new))
        if not len(new):
            return old
        order = self._order(new)
        added = Roster(new.take(order), (order + len(old)).astype(np.int32))
        return _merged(old, added) if len(old) else added


def _merged(old: Roster, new: Roster) -> Roster:
    places = pc.search_sorted(old.ids, new.ids).to_numpy().astype(np.intp)
    order = np.insert(np.arange(len(old)), places, np.arange(len(old), len(old) + len(new)))
    return Roster(
        pa.concat_arrays([old.ids, new.ids]).take(order), np.concatenate([old.codes, new.codes])[order]
    )

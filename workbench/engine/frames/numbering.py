"""A hash table that numbers distinct keys 0, 1, 2… and is probed for a whole batch at a time.

pandas and Arrow wait for memory once for each row. Gathering a batch's slots in one call overlaps the waits.
"""

import numpy as np
from numpy.typing import NDArray

from workbench.engine.frames.keys import Keys, Word, Words

Codes = NDArray[np.intp]
ABSENT = -1


def grown(array: NDArray, size: int) -> NDArray:
    """`array`, padded with zeros to `size` or more. Room to spare costs no memory until it is written."""
    if size <= len(array):
        return array
    larger = np.zeros(4 * size, array.dtype)
    larger[: len(array)] = array
    return larger


class Numbering:
    def __init__(self) -> None:
        self.size = 0
        self._slots = np.full(2, ABSENT, np.int32)
        self._words: Words = {}

    def add(self, keys: Keys) -> tuple[Codes, Codes]:
        """Each row's code, and for each new code in turn a row that has it."""
        rows = len(keys.hashes)
        if rows > 1 and all((word == word[0]).all() for word in keys.words.values()):
            # So it is with no key at all, and in every batch of a partition.
            first = Keys({place: word[:1] for place, word in keys.words.items()}, keys.hashes[:1])
            codes, examples = self.add(first)
            return np.full(rows, codes[0]), examples
        self._reserve(keys)
        known = self.size
        codes = self._probe(keys, insert=True)
        new = np.flatnonzero(codes >= known)
        examples = np.empty(self.size - known, np.intp)
        examples[codes[new] - known] = new
        return codes, examples

    def find(self, keys: Keys) -> Codes:
        """Each row's code, or ABSENT. Threads may do this together."""
        return self._probe(keys, insert=False) if self.size else np.full(len(keys.hashes), ABSENT)

    def _probe(self, keys: Keys, insert: bool) -> Codes:
        slots, words = self._home(keys.hashes), keys.words
        codes = found = self._visit(slots, words, insert)
        rows = None
        while len(wrong := np.flatnonzero(self._differs(found, words))):
            rows = wrong if rows is None else rows[wrong]
            slots = self._next(slots[wrong])
            words = {place: word[wrong] for place, word in words.items()}
            codes[rows] = found = self._visit(slots, words, insert)
        return codes

    def _visit(self, slots: Codes, words: Words, insert: bool) -> Codes:
        found = self._slots.take(slots, mode="wrap").astype(np.intp)
        if insert and len(rows := np.flatnonzero(found == ABSENT)):
            wanted = slots[rows]
            # Of the rows that want one slot, whichever wrote last has it.
            self._slots[wanted] = rows
            winners = rows[self._slots[wanted] == rows]
            start, self.size = self.size, self.size + len(winners)
            self._slots[slots[winners]] = np.arange(start, self.size)
            for place, word in words.items():
                self._words[place][start : self.size] = word[winners]
            found[rows] = self._slots[wanted]
        return found

    def _differs(self, found: Codes, words: Words) -> NDArray[np.bool_]:
        differs = np.zeros(len(found), np.bool_)
        for place in self._words.keys() | words.keys():
            stored = self._words[place].take(found, mode="wrap") if place in self._words else 0
            differs |= stored != words.get(place, 0)
        return differs & (found != ABSENT)

    def _reserve(self, keys: Keys) -> None:
        most = self.size + len(keys.hashes)
        for place in self._words.keys() | keys.words.keys():
            self._words[place] = grown(self._words.get(place, np.empty(0, np.uint64)), most)
        if 2 * most > len(self._slots):
            self._rehash(1 << (4 * most).bit_length())

    def _rehash(self, capacity: int) -> None:
        self._slots = np.full(capacity, ABSENT, np.int32)
        stored = Keys.of({place: word[: self.size] for place, word in self._words.items()}, self.size)
        codes, slots = np.arange(self.size), self._home(stored.hashes)
        while len(codes):
            free = self._slots[slots] == ABSENT
            self._slots[slots[free]] = codes[free]
            homeless = self._slots[slots] != codes
            codes, slots = codes[homeless], self._next(slots[homeless])

    def _home(self, hashes: Word) -> Codes:
        return (hashes >> np.uint64(65 - len(self._slots).bit_length())).view(np.intp)

    def _next(self, slots: Codes) -> Codes:
        return (slots + 1) & (len(self._slots) - 1)

"""Spells rows of any types as 64-bit words, so that NumPy can hash and compare them in bulk."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workbench.engine.frames.evaluation import without_negative_zero
from workbench.engine.frames.numbers import halves, numbers, valid

Word = NDArray[np.uint64]
Words = dict[int, Word]
"""Each row's words by their place. A place that is left out holds zeros."""

_TEXT_WORDS = 8
_SERIAL, _NULL, _PLACES = _TEXT_WORDS, _TEXT_WORDS + 1, _TEXT_WORDS + 2
_BYTE_MASKS = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_ODD = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Keys:
    words: Words
    hashes: Word

    @classmethod
    def of(cls, words: Words, rows: int) -> "Keys":
        # A word of zero adds nothing, so a hash does not depend on which places its batch has.
        hashes = np.zeros(rows, np.uint64)
        for place, word in words.items():
            mixed = word * np.uint64(pow(_ODD, place + 1, 2**64))
            mixed ^= mixed >> np.uint64(32)
            hashes += mixed
        hashes *= np.uint64(_ODD)
        return cls(words, hashes)


class Speller:
    """Two rows get the same words exactly when they are equal, NULL being equal to NULL."""

    def __init__(self) -> None:
        self._long_texts: dict[str, int] = {}
        self._serials = itertools.count(1)

    def spell(self, arrays: Sequence[pa.Array], rows: int) -> Keys:
        words = {
            at * _PLACES + place: word
            for at, array in enumerate(arrays if rows else [])
            for place, word in self._words(array).items()
        }
        return Keys.of(words, rows)

    def _words(self, array: pa.Array) -> Words:
        words = self._spell_text(array) if pa.types.is_large_string(array.type) else _spell_number(array)
        if not array.null_count:
            return words
        present = valid(array)
        return {place: word * present for place, word in words.items()} | {
            _NULL: (~present).astype(np.uint64)
        }

    def _spell_text(self, array: pa.Array) -> Words:
        words = dict(enumerate(text_words(array, _TEXT_WORDS)))
        if len(words) == _TEXT_WORDS:
            long = np.flatnonzero(np.diff(_offsets(array)) > 8 * _TEXT_WORDS)
            words[_SERIAL] = np.zeros(len(array), np.uint64)
            # `setdefault` and `next` are each atomic, so threads agree on a text's number.
            texts = array.take(long).to_pylist()
            words[_SERIAL][long] = [self._long_texts.setdefault(text, next(self._serials)) for text in texts]
        return words


def _spell_number(array: pa.Array) -> Words:
    if pa.types.is_decimal(array.type) and array.type.precision > 18:
        return dict(enumerate(half.view(np.uint64) for half in halves(array)))
    return {0: numbers(without_negative_zero(array)).view(np.uint64)}


def _offsets(texts: pa.Array) -> NDArray[np.int64]:
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, texts.offset * 8)


def text_words(texts: pa.Array, limit: int, skip: int = 0) -> Iterator[Word]:
    """Up to `limit` words of texts, from `skip` bytes in: eight bytes in each, and zeros past the end.

    One is added to every byte, which UTF-8 leaves room for, to tell a NUL character from the end.
    """
    offsets = _offsets(texts)
    lengths, size = np.diff(offsets), int(offsets[-1] - offsets[0])
    longest, stop = int(lengths.max()), skip + 8 * limit
    if not longest:
        return
    data = np.zeros(size + stop, np.uint8)
    np.add(np.frombuffer(texts.buffers()[2], np.uint8, size, int(offsets[0])), 1, out=data[:size])
    starts = offsets[:-1] - offsets[0]
    for at in range(skip, min(longest, stop), 8):
        word_at_each_byte: Word = np.ndarray(size + 1, np.uint64, data, at, (1,))
        yield word_at_each_byte[starts] & _BYTE_MASKS.take(lengths - at, mode="clip")

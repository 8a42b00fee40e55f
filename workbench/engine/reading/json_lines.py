"""JSON Lines: an object on each line, whose keys are the columns. A small array of objects is read too."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.engine.errors import UserError
from workbench.engine.reading.blocks import ROW_LENGTH
from workbench.engine.reading.cells import Block
from workbench.engine.reading.decoding import detect_encoding, read_texts
from workbench.engine.reading.grid import read_grid
from workbench.engine.reading.report import listed, quoted
from workbench.engine.reading.source import Reading, Source

_BLOCK_CELLS = 2**17
Row = tuple[int, dict[str, Any]]


class _Number(str):
    """Kept as it is written, so that no digit is lost."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(made := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return made


_decode = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=_Number, object_pairs_hook=_object
).decode


def read_json_lines(source: Source) -> Reading:
    encoding = source.options.encoding or detect_encoding(source)
    kinds: dict[str, set[type]] = {}
    for _, row in _rows(source, encoding, 0):
        for key, value in row.items():
            kinds.setdefault(key, set()).add(type(value))
        source.limits.check_columns(len(kinds))
    if not (keys := list(kinds)):
        raise UserError("The file is empty.")
    options = source.options.model_copy(update={"trim": False, "decimal": "."})
    strings = {at for at, key in enumerate(keys) if str in kinds[key]}
    blocks = _blocks(_rows(source, encoding, 1), keys)
    reading = read_grid(replace(source, options=options), keys, blocks, None, strings)
    nested = [key for key in keys if kinds[key] & {dict, list}]
    notes = [f"Kept the lists and objects in {listed(nested)} as JSON text."] if nested else []
    return replace(reading, notes=notes + reading.notes, detected={"encoding": encoding})


def _rows(source: Source, encoding: str, half: int) -> Iterator[Row]:
    halved = replace(source, progress=lambda share: source.progress((half + share) / 2))
    with closing(read_texts(halved, encoding)) as texts:
        held, line = next(texts, "").removeprefix("\ufeff"), 0
        is_array = held.lstrip().startswith("[")
        for text in chain(texts, ["\n"]):
            if len(held := held + text) > ROW_LENGTH and (is_array or "\n" not in held):
                raise UserError(
                    f"Line {line + 1:,} starts a JSON value of more than {ROW_LENGTH:,} characters. "
                    "Save the file as JSON Lines, with one object on each line."
                )
            if not is_array:
                whole, end, held = held.rpartition("\n")
                for written in io.StringIO(whole + end, "\n"):
                    line += 1
                    if not written.isspace():
                        yield _row(line, _parsed(written.rstrip(), line), "Line")
        if is_array:
            yield from (_row(at, each, "Item") for at, each in enumerate(_parsed(held, 1), 1))


def _parsed(text: str, line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        line, cause = line + error.lineno - 1, error.msg.removesuffix(" at").lower()
    except (ValueError, RecursionError) as error:
        cause = str(error) if isinstance(error, ValueError) else "it is nested too deeply"
    raise UserError(f"Line {line:,} is cut off, or is not a whole JSON object: {cause}.")


def _row(line: int, value: Any, unit: str) -> Row:
    if not isinstance(value, dict):
        raise UserError(f"{unit} {line:,} is {quoted(_spelled(value))}, and not a JSON object.")
    return line, value


def _blocks(rows: Iterator[Row], keys: Sequence[str]) -> Iterator[Block]:
    while some := list(islice(rows, _BLOCK_CELLS // len(keys) + 1)):
        try:
            columns = [pa.array([_cell(row.get(key)) for _, row in some], pa.string()) for key in keys]
        except (UnicodeError, RecursionError):
            raise UserError(
                f"A value between lines {some[0][0]:,} and {some[-1][0]:,} holds half a character, "
                "or is nested too deeply."
            ) from None
        yield Block(columns, np.array([line for line, _ in some]))


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else _spelled(value)


def _spelled(value: Any) -> str:
    match value:
        case _Number():
            return value
        case dict():
            return f"{{{', '.join(f'{_spelled(key)}: {_spelled(each)}' for key, each in value.items())}}}"
        case list():
            return f"[{', '.join(map(_spelled, value))}]"
    return json.dumps(value, ensure_ascii=False)

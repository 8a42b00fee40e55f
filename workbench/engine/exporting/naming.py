"""Codes as the names that their lookup tables give them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pyarrow as pa

from workbench.engine.types import TEXT, Field
from workbench.engine.values import value_text

Labels = Mapping[str, str]


def with_names(
    fields: Sequence[Field], tables: Iterable[pa.Table], labels: Sequence[Labels]
) -> tuple[list[Field], Iterator[pa.Table]]:
    """`labels` has an entry for each field. A code that has no name stays, as text."""
    named = [Field(field.name, TEXT) if own else field for field, own in zip(fields, labels, strict=True)]
    return named, (pa.table(list(map(_named, table.columns, labels)), table.column_names) for table in tables)


def _named(column: pa.ChunkedArray, labels: Labels) -> pa.ChunkedArray | pa.Array:
    if not labels:
        return column
    codes = column.combine_chunks().dictionary_encode()
    texts = map(value_text, codes.dictionary.to_pylist())
    return pa.array([labels.get(code, code) for code in texts], pa.large_string()).take(codes.indices)

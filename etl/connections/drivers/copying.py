"""PostgreSQL's COPY as CSV, which Arrow reads and writes with no Python object for any value."""

import select
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO

import psycopg
import pyarrow as pa
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGconn
from psycopg.sql import SQL, Composable
from pyarrow import csv

from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget

CHUNK_BYTES = 2**24
WAIT_SECONDS = 0.2


def copy_out(link: psycopg.Connection, statement: Composable, width: int, budget: Budget) -> Tables:
    """The next chunk is received while this one is parsed and stored, so the server seldom waits."""
    names = [str(at) for at in range(width)]
    parsing = csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    converting = csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.large_string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
        check_utf8=False,
    )
    # With no header, Arrow would take a first value's U+FEFF for a byte order mark.
    header = f"{','.join(names)}\n".encode()
    chunks = _chunks(link.pgconn, statement.as_bytes(link), header, budget)
    with closing(chunks), ThreadPoolExecutor(1) as thread:  # type: ignore[type-var]
        coming = thread.submit(next, chunks, None)
        while chunk := coming.result():
            coming = thread.submit(next, chunks, None)
            reading = csv.ReadOptions(use_threads=False, block_size=len(chunk) + 1)
            yield csv.read_csv(pa.BufferReader(chunk), reading, parsing, converting)


def _chunks(link: PGconn, statement: bytes, header: bytes, budget: Budget) -> Iterator[bytearray]:
    """Whole rows. This calls libpq itself, since psycopg's own loop takes eight times as long for a row."""
    poll = select.poll()
    poll.register(link.socket, select.POLLIN)

    def receive() -> None:
        budget.check()
        poll.poll(WAIT_SECONDS * 1000)
        link.consume_input()

    def expect(status: ExecStatus | None) -> None:
        while link.is_busy():
            receive()
        if (result := link.get_result()) and result.status != status:
            raise error_from_result(result)

    link.send_query(statement)
    while link.flush():
        budget.check()
    expect(ExecStatus.COPY_OUT)
    chunk, next_row = bytearray(header), link.get_copy_data
    while True:
        size, row = next_row(1)
        if size > 0:
            chunk += row
            continue
        if size < 0:
            break
        if len(chunk) >= CHUNK_BYTES:
            yield chunk
            chunk = bytearray(header)
        receive()
    expect(ExecStatus.COMMAND_OK)
    expect(None)
    if len(chunk) > len(header):
        yield chunk


def copy_in(link: psycopg.Connection, table: Composable, names: Composable, rows: Iterable[pa.Table]) -> None:
    with link.cursor().copy(SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(table, names)) as copy:
        for part in rows:
            csv.write_csv(part, text := BytesIO(), csv.WriteOptions(include_header=False))
            copy.write(text.getbuffer())

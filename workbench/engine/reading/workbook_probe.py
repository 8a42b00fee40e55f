"""Tries a workbook in a process with limited memory, which runs this file.

fastexcel allocates whatever a file declares, in any of its formats, and ends the process if it cannot.
"""

import json
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fastexcel

_OWN_BYTES = 2**28


@contextmanager
def probing(path: Path, memory: int) -> Iterator[Callable[[str | None], bool]]:
    """Gives a test of whether a sheet, or with None the workbook alone, can be held in that many bytes."""
    command = [sys.executable, "-P", __file__, str(path), str(memory + _OWN_BYTES)]
    with subprocess.Popen(
        command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:

        def fits(sheet: str | None) -> bool:
            assert process.stdin
            assert process.stdout
            process.stdin.write(f"{json.dumps(sheet)}\n".encode())
            return bool(process.stdout.readline())

        yield fits


def _answer(path: str, memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    book = None
    for sheet in map(json.loads, sys.stdin):
        # Whoever asked meets the same error next, and explains it.
        with suppress(BaseException):
            book = book or fastexcel.read_excel(Path(path).read_bytes())
            if sheet is not None:
                book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").__arrow_c_array__()
        sys.stdout.write("\n")
        sys.stdout.flush()


if __name__ == "__main__":
    _answer(sys.argv[1], int(sys.argv[2]))

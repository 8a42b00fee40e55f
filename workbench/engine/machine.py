"""The memory that this process may have, and what it has taken."""

import ctypes
import gc
import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil


def total_memory(root: Path = Path("/")) -> int:
    """The machine's, or the least limit of the cgroups that hold this process."""
    return min([psutil.virtual_memory().total, *_cgroup_limits(root)])


def _cgroup_limits(root: Path) -> Iterator[int]:
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            # A container sees its own group at the top, whatever the path says.
            for group in (own := Path(path.lstrip("/")), *own.parents) if controllers == mount else ():
                with suppress(OSError, ValueError):
                    yield int((root / "sys/fs/cgroup" / mount / group / name).read_text())


def address_limit() -> int | None:
    """What `ulimit` lets the process reserve."""
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def memory_in_use() -> int:
    """Pages that are mapped from files do not count, since the kernel takes them back at need."""
    memory = _process(os.getpid()).memory_info()
    return memory.rss - getattr(memory, "shared", 0)


_process = cache(psutil.Process)


def give_back_memory() -> None:
    """Allocators keep what was freed, which would let the next run take that much unseen."""
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def size_text(size: int) -> str:
    if size >= 2**30:
        return f"{size / 2**30:,.1f} GiB"
    return f"{size / 2**20:,.0f} MiB" if size >= 2**20 else "< 1 MiB"

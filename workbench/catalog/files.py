"""Stored files on the disk: their checksums, and the leases that keep them there."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from workbench.catalog import records
from workbench.catalog.heartbeat import heartbeat
from workbench.catalog.models import Lease, StoredFile

BLOCK_BYTES = 2**20
LEASE_SILENCE = timedelta(minutes=10)


def checksum_of(path: str | Path) -> str:
    """CRC-32, which every write can afford. It finds damage, not forgery."""
    checksum = 0
    with Path(path).open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


@contextmanager
def lease(purpose: str) -> Iterator[None]:
    """No file that is listed from now on leaves the disk until it ends."""
    held = Lease.objects.filter(pk=Lease.objects.create(purpose=purpose).pk)
    try:
        with heartbeat(held):
            yield
    finally:
        held.delete()


def is_leased() -> bool:
    return Lease.objects.filter(heartbeat_at__gte=timezone.now() - LEASE_SILENCE).exists()


def release(names: Iterable[str]) -> None:
    """Before their records go. Retention leaves a file alone for a while after it was last touched."""
    for name in names:
        with suppress(FileNotFoundError):
            os.utime(settings.DATA_ROOT / name)


def remove(names: Iterable[str]) -> int:
    """Once their records are gone, and never under a lease. Retention comes back for those that stay."""
    count = 0
    for batch in records.in_batches(names):
        unlisted = set(batch) - set(StoredFile.objects.filter(name__in=batch).values_list("name", flat=True))
        # Asked second: a backup that takes its lease after this does not list them.
        if is_leased():
            break
        for name in unlisted:
            (settings.DATA_ROOT / name).unlink(missing_ok=True)
        count += len(unlisted)
    return count

"""Stored files on the disk: their checksums, and the leases that keep them there."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from workbench.catalog.heartbeat import heartbeat
from workbench.catalog.models import Lease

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

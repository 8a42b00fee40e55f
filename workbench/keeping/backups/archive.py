"""A backup is a tar file. Its last member gives the checksum of every other, so a cut one is known."""

import hashlib
import io
import json
import os
import re
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from workbench.catalog.files import BLOCK_BYTES
from workbench.engine.errors import UserError

MANIFEST, KEY, END = "tagloom.json", "secret_key", "checksums.json"
_MEMBER = re.compile(rf"{MANIFEST}|{KEY}|{END}|(tables|data|uploads)/\w[\w.-]*")


class _Summing:
    def __init__(self, source: IO[bytes]) -> None:
        self.source, self.digest, self.crc = source, hashlib.sha256(), 0

    def read(self, size: int = -1, /) -> bytes:
        self.digest.update(block := self.source.read(size))
        self.crc = zlib.crc32(block, self.crc)
        return block


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self.tar, self.digests = tar, dict[str, str]()
        self._linked: dict[tuple[int, int], tuple[str, str]] = {}

    def add_text(self, name: str, text: str) -> None:
        self._add(name, io.BytesIO(data := text.encode()), len(data))

    def add_file(self, name: str, path: Path) -> str:
        """Returns its `files.checksum_of`. A twin's copy, which is a hard link, stays one."""
        with path.open("rb") as source:
            status = os.fstat(source.fileno())
            if first := self._linked.get(inode := (status.st_dev, status.st_ino)):
                member = _member(name)
                member.type, member.linkname = tarfile.LNKTYPE, first[0]
                self.tar.addfile(member)
                self.digests[name] = self.digests[first[0]]
                return first[1]
            checksum = self._add(name, source, status.st_size)
        if status.st_nlink > 1:
            self._linked[inode] = name, checksum
        return checksum

    def _add(self, name: str, source: IO[bytes], size: int) -> str:
        member, summing = _member(name), _Summing(source)
        member.size = size
        self.tar.addfile(member, summing)
        self.digests[name] = summing.digest.hexdigest()
        return f"{summing.crc:08x}"


def _member(name: str) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.mode, member.mtime = 0o600, int(time.time())
    return member


@contextmanager
def writing(target: Path) -> Iterator[Writer]:
    """For this account alone. A failure leaves neither half a file nor a lost one."""
    partial = target.with_name(f".{uuid4().hex}.part")
    try:
        partial.touch(0o600, exist_ok=False)
        with partial.open("wb") as out:
            with tarfile.TarFile(fileobj=out, mode="w", copybufsize=BLOCK_BYTES) as tar:
                yield (writer := Writer(tar))
                writer.add_text(END, json.dumps(writer.digests))
            out.flush()
            os.fsync(out.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def manifest_of(source: Path) -> dict[str, Any]:
    """Not yet held against its checksum. It is the first member in every format."""
    try:
        with tarfile.open(source, "r:") as tar:
            if (first := tar.next()) and first.name == MANIFEST and (text := tar.extractfile(first)):
                return _parse(text.read(), source)
    except tarfile.TarError:
        pass
    raise UserError(f"{source} is not a backup of Tagloom, or its beginning is damaged. Nothing was changed.")


def unpack(source: Path, folder: Path) -> None:
    """Refuses unless every member is there, and is as it was written."""
    digests: dict[str, str] = {}
    try:
        with tarfile.open(source, "r:") as tar:
            for member in tar:
                is_link = member.islnk() and member.linkname in digests
                if not (_MEMBER.fullmatch(member.name) and (member.isfile() or is_link)):
                    raise damaged(source, f"it holds “{member.name[:80]}”, which no backup does")
                if member.name in digests:
                    raise damaged(source, f"it holds {member.name} twice")
                (path := folder / member.name).parent.mkdir(exist_ok=True)
                if is_link:
                    path.hardlink_to(folder / member.linkname)
                digests[member.name] = digests[member.linkname] if is_link else _extract(tar, member, path)
    except tarfile.TarError:
        raise damaged(source, "it is cut short") from None
    if not digests.pop(END, None):
        raise damaged(source, "it is cut short, or cannot be read to its end")
    recorded = _parse((folder / END).read_bytes(), source)
    for name in sorted(recorded.keys() | digests.keys()):
        if recorded.get(name) != digests.get(name):
            raise damaged(source, f"{name[:80]} does not match its checksum")


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> str:
    source, digest = tar.extractfile(member), hashlib.sha256()
    assert source
    with path.open("wb") as out:
        while block := source.read(BLOCK_BYTES):
            digest.update(block)
            out.write(block)
        out.flush()
        os.fsync(out.fileno())
    return digest.hexdigest()


def _parse(text: bytes, source: Path) -> dict[str, Any]:
    try:
        if isinstance(parsed := json.loads(text), dict):
            return parsed
    except ValueError:
        pass
    raise damaged(source, "its list of contents cannot be read")


def damaged(source: Path, how: str) -> UserError:
    return UserError(f"{source} is damaged: {how}. Nothing was changed. Use another copy of it.")

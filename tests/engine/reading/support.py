from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from workbench.engine.arrow import arrow_type
from workbench.engine.errors import UserError
from workbench.engine.reading.files import read_file
from workbench.engine.reading.options import ReadLimits, ReadOptions
from workbench.engine.types import Field, Type


@dataclass
class Loaded:
    names: list
    types: list
    rows: list
    report: str
    detected: dict
    converted_times: bool

    @property
    def values(self):
        return [row[-1] for row in self.rows]


def fields(**types):
    return [Field(name, Type.parse(spelled)) for name, spelled in types.items()]


def load(content, filename="file.csv", timezone="UTC", limits=None, existing=(), **options):
    """Reads bytes, or text in which ` / ` separates the lines."""
    if isinstance(content, str):
        content = (content.replace(" / ", "\n") + "\n").encode()
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "upload").write_bytes(content)
        options = ReadOptions.parse(options)
        with read_file(path, filename, options, timezone, limits or ReadLimits(), existing=existing) as read:
            for table in read.tables():
                assert table.schema.types == [arrow_type(field.type) for field in read.fields]
            rows = read.head(read.rows + 1)
            assert len(rows) == read.rows
            names, types = [field.name for field in read.fields], [str(field.type) for field in read.fields]
            return Loaded(names, types, rows, " ".join(read.notes), read.detected, read.converted_times)


def column(cells, **options):
    """Reads cells as the second column of a file with semicolons."""
    return load(" / ".join(["n;v", *(f"{at};{cell}" for at, cell in enumerate(cells))]), **options)


def refusal(read, *args, **options):
    with pytest.raises(UserError) as caught:
        read(*args, **options)
    return caught.value

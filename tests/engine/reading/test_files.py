import gzip
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from tests.engine.reading.support import load, refusal
from workbench.engine.budget import Budget
from workbench.engine.errors import Invalid, Stopped
from workbench.engine.reading import decoding
from workbench.engine.reading.files import read_file
from workbench.engine.reading.options import ReadLimits, ReadOptions

DATA = Path(__file__).parents[4] / "shared" / "data"
CONTENT = b"id,v\n" + b"".join(b"%d,x\n" % at for at in range(500))
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the public data is absent")


def test_gzip_is_unpacked_whatever_the_name():
    assert load(gzip.compress(CONTENT), "download").rows == load(CONTENT).rows


@pytest.mark.parametrize("length", [5, 200, -4])
def test_a_cut_off_gzip_file_is_refused(length):
    assert "cut off" in str(refusal(load, gzip.compress(CONTENT)[:length]))


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (ReadLimits(file_bytes=100), "limit of 100 bytes"),
        (ReadLimits(unpacked_bytes=2000), "limit of 2,000 bytes"),
        (ReadLimits(columns=1), "2 columns, and the limit is 1"),
    ],
)
def test_a_file_past_a_limit_is_refused(limits, message):
    assert message in str(refusal(load, gzip.compress(CONTENT), limits=limits))


@pytest.mark.parametrize(
    ("filename", "content", "message"),
    [
        ("book.xlsx", b"PK\x03\x04", "cut off"),
        ("book.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "cut off"),
        ("book.xls", b"<html><table>", "HTML"),
        ("picture.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "does not look like text"),
    ],
)
def test_other_formats_are_refused_by_name(filename, content, message):
    assert message in str(refusal(load, content, filename))


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "zlib"},
        {"types": {"a": "money"}},
        {"date_format": "mm"},
        {"separator": '"'},
        {"header_row": 0},
    ],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(Invalid) as caught:
        ReadOptions.parse(options)
    assert caught.value.findings[0].place == tuple(options)


def test_progress_rises_to_one_and_the_scratch_folder_is_emptied(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_LENGTH", 1000)
    (path := tmp_path / "a.csv").write_bytes(CONTENT + b"1,x\n" * 5000)
    seen, budget = [], Budget(scratch=tmp_path / "scratch")
    with read_file(path, "a.csv", ReadOptions(), "UTC", budget=budget, progress=seen.append) as reading:
        assert reading.head(2) == [(0, "x"), (1, "x")]
        assert list(budget.scratch.iterdir())
    assert seen == sorted(seen)
    assert 0 < seen[0] < seen[-1] == 1
    assert not list(budget.scratch.iterdir())


def test_reading_can_be_cancelled(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(CONTENT)
    budget = Budget(scratch=tmp_path / "scratch")
    budget.cancelled.set()
    with pytest.raises(Stopped), read_file(path, "a.csv", ReadOptions(), "UTC", budget=budget):
        pass
    assert not list(budget.scratch.iterdir())


@needs_data
def test_online_retail_gives_its_published_figures():
    with read_file(DATA / "online_retail.csv.gz", "online_retail.csv.gz", ReadOptions(), "UTC") as reading:
        table = pa.concat_tables(reading.tables())
    assert len(table) == 541_909
    assert len(table["StockCode"].unique()) == 4070
    assert pc.sum(table["Quantity"]).as_py() == 5_176_450
    assert (table["CustomerID"].type, table["CustomerID"].null_count) == (pa.int64(), 135_080)


@needs_data
def test_an_alipay_statement_gives_its_table():
    loaded = load((DATA / "files" / "alipay-gbk.csv").read_bytes())
    assert (loaded.names[0], len(loaded.names), len(loaded.rows)) == ("交易时间", 12, 10)
    assert (loaded.types[0], loaded.types[6]) == ("timestamp", "decimal(18,2)")

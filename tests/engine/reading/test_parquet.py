import io
from datetime import date, datetime, time
from decimal import Decimal as D
from itertools import pairwise
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.engine.reading.support import fields, load, refusal
from workbench.engine.reading.options import ReadLimits

NOON = datetime(2024, 7, 1, 12)


def parquet(values, **options):
    pq.write_table(pa.table({"v": values}), out := io.BytesIO(), **options)
    return out.getvalue()


@pytest.mark.parametrize(
    ("array", "type", "values"),
    [
        (pa.array([-1, None], pa.int8()), "integer", [-1, None]),
        (pa.array([1], pa.uint64()), "integer", [1]),
        (pa.array([2**64 - 1, 1], pa.uint64()), "decimal(38,0)", [2**64 - 1, 1]),
        (pa.array([0.5, float("nan"), None], pa.float32()), "float", [0.5, None, None]),
        (pa.array([0.5], pa.float16()), "float", [0.5]),
        (pa.array([D("1.50")], pa.decimal32(5, 2)), "decimal(5,2)", [D("1.5")]),
        (pa.array([D("1.50")], pa.decimal256(60, 2)), "decimal(38,2)", [D("1.5")]),
        (pa.array([" 7", "", None]).dictionary_encode(), "text", [" 7", "", None]),
        (pa.array(["é"], pa.string_view()), "text", ["é"]),
        (pa.array(["é".encode()]), "text", ["é"]),
        (pa.array(["{}"], pa.json_()), "text", ["{}"]),
        (pa.array([UUID(int=1).bytes, None], pa.uuid()), "text", [str(UUID(int=1)), None]),
        (pa.array([time(1, 2, 3, 400_000)], pa.time32("ms")), "text", ["01:02:03.400"]),
        (pa.nulls(1), "text", [None]),
        (pa.array([True]), "boolean", [True]),
        (pa.array([NOON.date()], pa.date64()), "date", [NOON.date()]),
        (pa.array([NOON], pa.timestamp("ns")), "timestamp", [NOON]),
        (pa.array([], pa.int32()), "integer", []),
    ],
)
def test_arrow_types_become_ours_without_loss(array, type, values):
    loaded = load(parquet(array))
    assert (loaded.types, loaded.values, loaded.detected) == ([type], values, {})


@pytest.mark.parametrize(
    "array",
    [
        pa.array([[1]]),
        pa.array([{"a": 1}]),
        pa.array([1], pa.duration("s")),
        pa.array([b"\xff"]),
        pa.array([1], pa.timestamp("ns")),
        pa.array([10**7], pa.date32()),
        pa.array([D(10**45)], pa.decimal256(60, 0)),
    ],
)
def test_a_column_that_would_lose_something_is_refused_by_name(array):
    assert "The column “v”" in str(refusal(load, parquet(array)))


def test_zoned_times_are_converted():
    loaded = load(parquet(pa.array([NOON], pa.timestamp("ms", "UTC"))), timezone="Asia/Shanghai")
    assert (loaded.values, loaded.converted_times) == ([NOON.replace(hour=20)], True)


def test_sparks_far_dates_do_not_wrap_around():
    far = [datetime(9999, 12, 31)]
    assert load(parquet(far, use_deprecated_int96_timestamps=True, store_schema=False)).values == far


def test_a_chosen_type_is_read_from_the_values_text():
    nanosecond = parquet(pa.array([1], pa.timestamp("ns")))
    assert load(nanosecond, types={"v": "text"}).values == ["1970-01-01T00:00:00.000000001"]
    assert load(parquet([20240310, None]), types={"v": "date"}).values == [date(2024, 3, 10), None]
    assert load(parquet([1.0, float("nan")]), types={"v": "integer"}).values == [1, None]
    assert "Row 2 has “2.5” in “v”" in str(refusal(load, parquet([1.0, 2.5]), types={"v": "integer"}))


def test_appended_columns_take_the_stored_type_and_numbers_are_left_to_widen():
    assert load(parquet(pa.nulls(2)), existing=fields(V="date")).types == ["date"]
    assert load(parquet([7]), existing=fields(v="text")).values == ["7"]
    assert load(parquet([7.5]), existing=fields(v="integer")).types == ["float"]


def test_a_cut_off_file_is_refused():
    assert "Parquet file is cut off" in str(refusal(load, parquet([1, 2])[:-20]))


def test_a_long_value_that_many_rows_share_is_unpacked_a_few_rows_at_a_time(monkeypatch):
    monkeypatch.setattr("workbench.engine.reading.parquet._WORST_BATCH_BYTES", 2**16)
    sizes = []
    monkeypatch.setattr(ReadLimits, "check_unpacked", lambda _, size: sizes.append(size))
    pq.write_table(pa.table({"v": ["", *["x" * 2**12] * 100]}), out := io.BytesIO())
    assert len(load(out.getvalue(), "file.parquet").rows) == 101
    assert max(after - before for before, after in pairwise(sizes)) < 2**17

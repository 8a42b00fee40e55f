import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks import harness
from benchmarks.__main__ import BENCHMARKS
from benchmarks.harness import same_rows
from benchmarks.offline_dataset import Work

# The others differ from these only in their data. Polars is there only for `make bench`, which compares too.
KINDS = [each for each in BENCHMARKS if not re.search("sparse|text IDs|first run|rewrite", each.title)]


@pytest.mark.parametrize("benchmark", KINDS, ids=lambda benchmark: benchmark.title)
def test_every_contender_computes_the_same_result(storage, tmp_path_factory, benchmark):
    data = benchmark.prepare(tmp_path_factory.mktemp("input"), 0.0001)
    if isinstance(data, Work):
        data = replace(data, dates=data.dates[-2:])
    contenders = (run for name, run in benchmark.contenders.items() if name != "Polars")
    ours, *others = (run(data, tmp_path_factory.mktemp("result")) for run in contenders)
    assert pq.read_table(ours[0]).num_rows
    assert {same_rows(ours, theirs) for theirs in others} == {True}


@pytest.mark.parametrize("theirs", [[1, 0], [None, 1], [1], [1, None, 2]])
def test_a_result_that_differs_is_noticed(tmp_path, theirs):
    paths = [str(tmp_path / name) for name in ("ours", "theirs")]
    for path, values in zip(paths, ([1, None], theirs), strict=True):
        pq.write_table(pa.table({"x": values}), path)
    assert not same_rows(paths[:1], paths[1:])


def test_a_result_of_no_files_is_compared_too(tmp_path, monkeypatch):
    pq.write_table(pa.table({"x": [1]}), path := str(tmp_path / "theirs"))
    monkeypatch.setattr(harness, "_apart", lambda function, *arguments: function(*arguments))
    contenders = {harness.OURS: lambda *_: [], "DuckDB": lambda *_: [path]}
    outcomes = harness.run(harness.Benchmark("", lambda *_: None, contenders, []), 1)
    assert not outcomes["DuckDB"].agrees

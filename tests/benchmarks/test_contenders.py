import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.__main__ import BENCHMARKS
from benchmarks.harness import same_rows


@pytest.mark.parametrize("benchmark", BENCHMARKS, ids=lambda benchmark: benchmark.title)
def test_every_contender_computes_the_same_result(tmp_path_factory, benchmark):
    data = benchmark.prepare(tmp_path_factory.mktemp("input"), 0.0001)
    ours, *others = (run(data, tmp_path_factory.mktemp("result")) for run in benchmark.contenders.values())
    assert pq.read_table(ours[0]).num_rows
    assert {same_rows(ours, theirs) for theirs in others} == {True}


@pytest.mark.parametrize("theirs", [[1, 0], [None, 1], [1]])
def test_a_result_that_differs_is_noticed(tmp_path, theirs):
    paths = [str(tmp_path / name) for name in ("ours", "theirs")]
    for path, values in zip(paths, ([1, None], theirs), strict=True):
        pq.write_table(pa.table({"x": values}), path)
    assert not same_rows(paths[:1], paths[1:])

from hashlib import md5

from tests.engine.support import on_both_engines
from tests.etl.support import Data, apply, column
from workbench.engine.engines import Engine
from workbench.engine.execution import rows


def drawn(folder, data, engine=Engine.DUCKDB, **settings):
    return rows(apply(folder, "sample", settings, data).table.relation.plan, engine)


def lot(seed, row):
    def hashed(values):
        spelled = (f"{value:.8e}" if isinstance(value, float) else value for value in values)
        pieces = ("-" if value is None else f"{len(str(value))}:{value}" for value in spelled)
        return md5("".join(pieces).encode()).hexdigest()

    return hashed([hashed([seed, *row]), 1])


@on_both_engines
def test_a_sample_is_set_by_md5_of_the_seed_and_the_values_and_keeps_its_order(engine, tmp_path):
    data = Data("n integer, s text, f float", [(-n, "é" * (n % 3) or None, n / 8) for n in range(200)])
    lowest = sorted(data.rows, key=lambda row: lot(7, row))[:20]
    assert drawn(tmp_path, data, engine, size=20, seed=7) == [row for row in data.rows if row in lowest]
    quarter = [row for row in data.rows if lot(0, row) < "4"]
    assert drawn(tmp_path, data, engine, size="25", unit="percent") == quarter


@on_both_engines
def test_identical_rows_are_drawn_one_by_one(engine, tmp_path):
    assert (
        400 < len(drawn(tmp_path, column("integer", *[None] * 1000), engine, size=50, unit="percent")) < 600
    )

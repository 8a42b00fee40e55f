import json

from benchmarks import incremental_write
from workbench.catalog.models import Write


def test_each_case_does_the_write_that_it_is_named_for(storage, monkeypatch, capsys):
    monkeypatch.setattr(incremental_write, "DAY_ROWS", 10)
    monkeypatch.setattr(incremental_write, "REPEATS", 1)
    monkeypatch.setattr(incremental_write, "SMALL_DAY_ROWS", 3)
    monkeypatch.setattr(incremental_write, "SMALL_DAYS", 1)
    incremental_write.measure(2)
    assert len(json.loads(capsys.readouterr().out)) == 5
    counts = list(Write.objects.order_by("versions").values_list("deleted", "replaced", "added"))
    assert counts[-5:] == [(0, 0, 10), (10, 0, 10), (0, 0, 10), (0, 0, 3), (0, 10, 0)]

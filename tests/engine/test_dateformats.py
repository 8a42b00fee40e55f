from datetime import date

import pytest

from tests.engine.support import on_both_engines, stored_values
from workbench.engine.dateformats import DateFormat
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, ParseDay
from workbench.engine.plan import Project
from workbench.engine.types import DATE, TEXT

DAY = date(2024, 3, 9)
CASES = {
    "yyyymmdd": {"20240309": DAY, "2024039": None, "20240309\n": None, " 20240309": None, "": None},
    "yyyy-MM-dd": {
        "2024-3-9": DAY,
        "2024-02-29": date(2024, 2, 29),
        "0001-01-01": date.min,
        **dict.fromkeys(
            ["2023-02-29", "2024-13-01", "2024-00-10", "2024-03-00", "0000-01-01", "２０２４-03-09"]
        ),
    },
    "yyyy.mm.dd": {"2024.03.09": DAY, "2024x03x09": None},
    "yyyy年m月d日": {"2024年3月9日": DAY},
    "%d/%m/%y": {"09/03/24": DAY, "1/1/68": date(2068, 1, 1), "1/1/69": date(1969, 1, 1), "x": None},
    "yyyy-mm-ddTHH:mm:ss": {
        "2024-03-09T23:59:59.5": DAY,
        **dict.fromkeys(["2024-03-09T24:00:00", "2024-03-09T00:60:00", "2024-03-09T00:00:60", "2024-03-09"]),
    },
}


@pytest.mark.parametrize("spelled", CASES)
def test_only_real_dates_that_fit_the_format_are_read(spelled):
    assert {text: DateFormat.parse(spelled).read(text) for text in CASES[spelled]} == CASES[spelled]


@on_both_engines
@pytest.mark.parametrize("spelled", CASES)
def test_the_engines_read_dates_alike(tmp_path, engine, spelled):
    texts = stored_values(tmp_path, TEXT, [*CASES[spelled], None])
    plan = Project(texts.plan, ((Column.new(DATE), ParseDay(texts.column("x"), DateFormat.parse(spelled))),))
    assert [day for (day,) in rows(plan, engine)] == [*CASES[spelled].values(), None]


@pytest.mark.parametrize("spelled", ["", "yyyy-mm", "yyyy-mm-dd-dd", "yyyy-mm-dd Q", "%Y-%j"])
def test_a_format_must_hold_one_whole_date(spelled):
    with pytest.raises(UserError, match="is not a date format"):
        DateFormat.parse(spelled)

from datetime import date
from decimal import Decimal

import pytest

from tests.engine.reading.support import load, refusal


def test_keys_are_columns_and_no_digit_is_lost():
    loaded = load(
        '{"id": 9007199254740993, "zip": "10115", "x": 0.10, "day": "2024-03-10"} /  / '
        '{"ok": true, "id": null, "zip": " a ", "tags": {"n": [1.50, "é"]}} / {}',
        "events.jsonl",
    )
    assert loaded.names == ["id", "zip", "x", "day", "ok", "tags"]
    assert loaded.rows == [
        (9007199254740993, "10115", Decimal("0.10"), date(2024, 3, 10), None, None),
        (None, " a ", None, None, True, '{"n": [1.50, "é"]}'),
        (None,) * 6,
    ]


def test_an_array_of_objects_is_read_too():
    assert load('[ / {"a": "1"}, / {"a": "2"} / ]', "a.json").rows == [("1",), ("2",)]


@pytest.mark.parametrize("line", ['{"a": 2', "3", '{"a": 1, "a": 2}'])
def test_a_bad_line_is_named(line):
    assert "Line 2 " in str(refusal(load, f'{{"a": 1}} / {line}', "a.jsonl"))

"""The everyday functions, for completion and help. Each example gives the result that is stated with it."""

from dataclasses import asdict, dataclass
from typing import Any

from workbench.engine.words import gettext, gettext_noop


@dataclass(frozen=True)
class FunctionHelp:
    name: str
    signature: str
    summary: str
    example: str
    """An expression, then “ → ” and its result. An aggregate's is over the rows x = 1, 2, 2, 7."""
    group: str
    aggregate: bool = False
    """It combines rows, so it serves in a query and not in a formula."""


def _group(group: str, *entries: tuple[str, str, str], aggregate: bool = False) -> list[FunctionHelp]:
    return [
        FunctionHelp(signature.replace("(", " ").split()[0], signature, summary, example, group, aggregate)
        for signature, summary, example in entries
    ]


_LOGIC = _group(
    gettext_noop("Logic"),
    (
        "CASE WHEN test THEN value ELSE other END",
        gettext_noop("The value after the first test that is true."),
        "CASE WHEN 7 > 5 THEN 'big' ELSE 'small' END → big",
    ),
    (
        "if(test, value, other)",
        gettext_noop("One value if the test is true, else the other."),
        "if(2 > 3, 'yes', 'no') → no",
    ),
    ("coalesce(value, …)", gettext_noop("The first value that is not NULL."), "coalesce(NULL, 0) → 0"),
    (
        "nullif(value, unwanted)",
        gettext_noop("NULL if the two are equal, else the first."),
        "nullif('n/a', 'n/a') → NULL",
    ),
    (
        "greatest(value, …)",
        gettext_noop("The largest of the values, skipping NULL."),
        "greatest(3, 9, NULL) → 9",
    ),
    ("least(value, …)", gettext_noop("The smallest of the values, skipping NULL."), "least(3, 9, NULL) → 3"),
)
_TYPES = _group(
    gettext_noop("Types"),
    (
        "CAST(value AS type)",
        gettext_noop("Changes the type. A value that does not fit fails the run."),
        "CAST('42' AS INTEGER) → 42",
    ),
    (
        "TRY_CAST(value AS type)",
        gettext_noop("Changes the type. A value that does not fit becomes NULL."),
        "TRY_CAST('n/a' AS INTEGER) → NULL",
    ),
    (
        "strftime(date, format)",
        gettext_noop("Writes a date or a time as text."),
        "strftime(DATE '2024-03-10', '%d/%m/%Y') → 10/03/2024",
    ),
    (
        "strptime(text, format)",
        gettext_noop("Reads text as a time. Other text fails the run."),
        "strptime('10/03/2024', '%d/%m/%Y') → 2024-03-10 00:00:00",
    ),
    (
        "try_strptime(text, format)",
        gettext_noop("Reads text as a time. Other text becomes NULL."),
        "try_strptime('soon', '%d/%m/%Y') → NULL",
    ),
)
_NUMBERS = _group(
    gettext_noop("Numbers"),
    ("abs(number)", gettext_noop("The number without its sign."), "abs(-4) → 4"),
    (
        "round(number, places)",
        gettext_noop("Rounds to so many places. Halves go away from zero."),
        "round(2.345, 2) → 2.35",
    ),
    ("floor(number)", gettext_noop("Rounds down to a whole number."), "floor(-2.5) → -3"),
    ("ceil(number)", gettext_noop("Rounds up to a whole number."), "ceil(2.1) → 3"),
    ("trunc(number)", gettext_noop("Drops what follows the point."), "trunc(-2.7) → -2"),
    ("sign(number)", gettext_noop("-1 below zero, 0 at zero and 1 above it."), "sign(-8) → -1"),
    ("mod(number, divisor)", gettext_noop("What is left after dividing."), "mod(17, 5) → 2"),
    ("power(number, exponent)", gettext_noop("The number raised to a power."), "power(2, 10) → 1024.0"),
    ("sqrt(number)", gettext_noop("The square root."), "sqrt(81) → 9.0"),
    ("exp(number)", gettext_noop("e raised to this power."), "exp(0) → 1.0"),
    ("ln(number)", gettext_noop("The natural logarithm."), "ln(1) → 0.0"),
    ("log10(number)", gettext_noop("The logarithm to base 10."), "log10(1000) → 3.0"),
)
_TEXT = _group(
    gettext_noop("Text"),
    (
        "concat(value, …)",
        gettext_noop("Joins values into one text, skipping NULL."),
        "concat('A', NULL, 7) → A7",
    ),
    (
        "concat_ws(separator, value, …)",
        gettext_noop("Joins values with a separator, skipping NULL."),
        "concat_ws('-', 'GB', NULL, 'N1') → GB-N1",
    ),
    ("length(text)", gettext_noop("The number of characters."), "length('上海市') → 3"),
    ("lower(text)", gettext_noop("The text in small letters."), "lower('Ada') → ada"),
    ("upper(text)", gettext_noop("The text in capitals."), "upper('Ada') → ADA"),
    ("trim(text)", gettext_noop("Removes spaces from both ends."), "trim('  tea ') → tea"),
    (
        "ltrim(text, characters)",
        gettext_noop("Removes these characters from the start."),
        "ltrim('0070', '0') → 70",
    ),
    (
        "rtrim(text, characters)",
        gettext_noop("Removes these characters from the end."),
        "rtrim('done..', '.') → done",
    ),
    ("left(text, count)", gettext_noop("The first characters."), "left('London', 3) → Lon"),
    ("right(text, count)", gettext_noop("The last characters."), "right('London', 3) → don"),
    (
        "substring(text, start, count)",
        gettext_noop("Part of the text. The first character is 1."),
        "substring('London', 2, 3) → ond",
    ),
    (
        "replace(text, old, new)",
        gettext_noop("Replaces a piece wherever it occurs."),
        "replace('1 000', ' ', '') → 1000",
    ),
    (
        "split_part(text, separator, number)",
        gettext_noop("One of the parts between separators, from 1."),
        "split_part('a@b.org', '@', 2) → b.org",
    ),
    (
        "lpad(text, length, filler)",
        gettext_noop("Fills or cuts to a length, filling at the start."),
        "lpad('7', 3, '0') → 007",
    ),
    (
        "rpad(text, length, filler)",
        gettext_noop("Fills or cuts to a length, filling at the end."),
        "rpad('7', 3, '*') → 7**",
    ),
    (
        "contains(text, piece)",
        gettext_noop("Whether the piece occurs in the text."),
        "contains('teapot', 'pot') → true",
    ),
    (
        "starts_with(text, piece)",
        gettext_noop("Whether the text begins with the piece."),
        "starts_with('C536', 'C') → true",
    ),
    (
        "ends_with(text, piece)",
        gettext_noop("Whether the text ends with the piece."),
        "ends_with('a.csv', '.txt') → false",
    ),
    (
        "strpos(text, piece)",
        gettext_noop("Where the piece first occurs, or 0."),
        "strpos('teapot', 'pot') → 4",
    ),
    ("reverse(text)", gettext_noop("The characters from last to first."), "reverse('abc') → cba"),
    ("strip_accents(text)", gettext_noop("The text without accents."), "strip_accents('café') → cafe"),
    (
        "md5(text)",
        gettext_noop("A fingerprint of the text, in 32 characters."),
        "left(md5('a'), 8) → 0cc175b9",
    ),
    (
        "regexp_matches(text, pattern)",
        gettext_noop("Whether a regular expression matches anywhere."),
        "regexp_matches('A12', '[0-9]+') → true",
    ),
    (
        "regexp_extract(text, pattern)",
        gettext_noop("The first match of a regular expression."),
        "regexp_extract('A12B', '[0-9]+') → 12",
    ),
    (
        "regexp_replace(text, pattern, new, 'g')",
        gettext_noop("Replaces every match, or without 'g' the first."),
        "regexp_replace('a1b2', '[0-9]', '', 'g') → ab",
    ),
)
_DATES = _group(
    gettext_noop("Dates"),
    ("year(date)", gettext_noop("The year."), "year(DATE '2024-03-10') → 2024"),
    ("quarter(date)", gettext_noop("The quarter, from 1 to 4."), "quarter(DATE '2024-03-10') → 1"),
    ("month(date)", gettext_noop("The month, from 1 to 12."), "month(DATE '2024-03-10') → 3"),
    ("week(date)", gettext_noop("The ISO week of the year."), "week(DATE '2024-03-10') → 10"),
    ("day(date)", gettext_noop("The day of the month."), "day(DATE '2024-03-10') → 10"),
    ("isodow(date)", gettext_noop("The weekday: Monday is 1 and Sunday 7."), "isodow(DATE '2024-03-10') → 7"),
    ("dayname(date)", gettext_noop("The weekday's name in English."), "dayname(DATE '2024-03-10') → Sunday"),
    ("monthname(date)", gettext_noop("The month's name in English."), "monthname(DATE '2024-03-10') → March"),
    ("hour(time)", gettext_noop("The hour, from 0 to 23."), "hour(TIMESTAMP '2024-03-10 14:30:00') → 14"),
    (
        "minute(time)",
        gettext_noop("The minute, from 0 to 59."),
        "minute(TIMESTAMP '2024-03-10 14:30:00') → 30",
    ),
    (
        "date_trunc(unit, date)",
        gettext_noop("The start of the date's week, month, year or other unit."),
        "date_trunc('month', DATE '2024-03-10') → 2024-03-01",
    ),
    (
        "date_add(date, interval)",
        gettext_noop("A date moved on, or back if the interval is negative."),
        "date_add(DATE '2024-01-31', INTERVAL 1 MONTH) → 2024-02-29",
    ),
    (
        "date_diff(unit, start, end)",
        gettext_noop("How many times a new unit begins between two dates."),
        "date_diff('month', DATE '2024-01-31', DATE '2024-02-01') → 1",
    ),
    (
        "date_sub(unit, start, end)",
        gettext_noop("How many whole units lie between two dates, as in an age."),
        "date_sub('year', DATE '2000-06-01', DATE '2024-03-10') → 23",
    ),
    (
        "last_day(date)",
        gettext_noop("The last day of the date's month."),
        "last_day(DATE '2024-02-10') → 2024-02-29",
    ),
    (
        "make_date(year, month, day)",
        gettext_noop("The date with these parts."),
        "make_date(2024, 3, 10) → 2024-03-10",
    ),
    (
        "epoch_ms(milliseconds)",
        gettext_noop("The time so long after the start of 1970."),
        "epoch_ms(86400000) → 1970-01-02 00:00:00",
    ),
)
_AGGREGATES = _group(
    gettext_noop("Aggregates"),
    (
        "count(value)",
        gettext_noop("How many values are not NULL. count(*) counts rows."),
        "count(DISTINCT x) → 3",
    ),
    ("sum(number)", gettext_noop("The total."), "sum(x) → 12"),
    ("avg(number)", gettext_noop("The mean, as a float."), "avg(x) → 3.0"),
    ("min(value)", gettext_noop("The smallest value."), "min(x) → 1"),
    ("max(value)", gettext_noop("The largest value."), "max(x) → 7"),
    ("median(number)", gettext_noop("The middle value."), "median(x) → 2.0"),
    ("count_if(test)", gettext_noop("How many rows pass the test."), "count_if(x > 1) → 3"),
    (
        "arg_max(value, by)",
        gettext_noop("The value in the row where the other is largest."),
        "arg_max(x * 10, x) → 70",
    ),
    (
        "string_agg(value, separator)",
        gettext_noop("The values in order, joined into one text."),
        "string_agg(x, '+') → 1+2+2+7",
    ),
    aggregate=True,
)

FUNCTIONS = (*_LOGIC, *_TYPES, *_NUMBERS, *_TEXT, *_DATES, *_AGGREGATES)


def function_help() -> list[dict[str, Any]]:
    return [
        asdict(each) | {"summary": gettext(each.summary), "group": gettext(each.group)} for each in FUNCTIONS
    ]

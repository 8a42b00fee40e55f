"""Formulas and queries that give the same result on Spark, and the awkward values to show it on."""

# ruff: noqa: E501 - a case is one line

from datetime import date, datetime
from decimal import Decimal
from itertools import cycle, islice

from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, decimal

ROWS = 420


def _decimals(texts):
    return [Decimal(text) for text in texts.split()]


VALUES = {
    "i": (INTEGER, [0, 1, -1, 2, 7, -7, 15, 25, -25, 1250, 2**31, 2**53 + 1]),
    "n": (INTEGER, [0, 1, -1, 2, -2, 3, 5, -7, 12, 30]),
    "big": (INTEGER, [2**63 - 1, -(2**63), 1]),
    "d": (decimal(9, 3), _decimals("0 0.5 -0.5 2.5 -2.345 2.345 1.005 999999.999 0.001 7 -12.75 3 15")),
    "w": (decimal(38, 10), _decimals("0 2.5 -0.0000000001 7 123456789012.0123456789 -3")),
    "r": (decimal(4, 4), _decimals("0 0.5 -0.25 0.0001")),
    "f": (
        FLOAT,
        [0.0, -0.0, 0.5, -0.5, 2.5, -2.5, 2.675, 1.005, 0.1, -0.7, 1e-5, 1e-4, 7.0, 12345678.9, 1e15, 1 / 3],
    ),
    "g": (FLOAT, [2e23, 1e23, 1e16, 5e-324, 1e300, 2.0**-44, 12345.67885, 1.000000125, 12345678.25, 2.0**63]),
    "s": (
        TEXT,
        [
            *[
                "",
                "a",
                " Ada \u3000",
                "a,b,,c",
                "A12B3",
                "İΣ ΑΣ",
                "straße ᾳŉ",
                "上海市😀x",
                "a\nb\n",
                "\ta\r",
            ],
            *["%_'\\ ${x}", "é\x0b", "abba", "0070", "a.b|c", "word up", "a\0b", "\\E"],
        ],
    ),
    "t": (TEXT, ["", "a", ",", "b", "0", ".", "😀", "\\", "ab", "%", "_", "|", "\\E", "a%"]),
    "digits": (
        TEXT,
        [
            *["7", " 7 ", "-0", "+3", "007", "2.5", "-2.5", "1.", ".5", "1e3", "1.5E-2", "", "n/a", "1,000"],
            *["9223372036854775807", "9223372036854775808", "NaN", "1d", "1 2", "-", "0.49999", "\t8\n"],
        ],
    ),
    "spelled": (
        TEXT,
        [
            *[
                "2024-03-10",
                "2024-3-1",
                "2024/03/10",
                " 2024-03-10 ",
                "2024-02-30",
                "2024-03-10 14:30",
                "2024",
            ],
            *["2024-03-10T14:30:05.1234567", "20240310", "10/03/2024", "1/3/69", "", "soon", "0001-01-01"],
            *["2024-03", "2024-13-01", "2024-03-10 4:05:06", "2024-03-10 4:5", "2024-03-10 4:5:6"],
        ],
    ),
    "word": (TEXT, ["true", "T", "no", "1", "0", " t", "Yes", "2", "", "on"]),
    "b": (BOOLEAN, [True, False]),
    "day": (
        DATE,
        [date(*each) for each in [(2024, 3, 10), (2024, 1, 31), (2024, 2, 29), (1969, 12, 31), (2021, 1, 3)]]
        + [date(*each) for each in [(1582, 10, 10), (900, 6, 15), (2023, 2, 28), (2024, 12, 30)]],
    ),
    "time": (
        TIMESTAMP,
        [
            *[datetime(2024, 3, 10, 2, 30), datetime(2024, 2, 29), datetime(2024, 3, 31, 23, 59, 59, 120000)],
            *[
                datetime(1969, 12, 31, 23, 59, 59, 999999),
                datetime(1500, 1, 1, 12),
                datetime(2025, 2, 28, 0, 0, 1),
            ],
        ],
    ),
}
TYPES = {name: type for name, (type, _) in VALUES.items()}


def rows():
    """Lists of different lengths go round, so that their values meet in many ways."""
    return list(islice(zip(*(cycle([*values, None]) for _, values in VALUES.values()), strict=False), ROWS))


def _lines(text):
    return [case.strip() for line in text.strip().splitlines() for case in line.split(" ; ")]


def _each(template, *choices):
    return [template.replace("…", choice) for choice in choices]


_UNITS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")

FORMULAS = [
    *_lines(r"""
    CASE WHEN i > 5 THEN 'big' WHEN b THEN s END ; CASE n WHEN 1 THEN d WHEN 2.0 THEN i ELSE 0 END
    if(b, f, d) ; coalesce(n, d, 0) ; ifnull(day, '2024-01-01') ; nullif(s, t) ; nullif(i, d) ; nullif(f, 0)
    greatest(i, d, NULL) ; least(s, t) ; greatest(day, time) ; NULL ; coalesce(NULL, NULL)
    i = d ; w < d ; f >= d ; f = 0 ; f IN (0, 0.5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) ; s < t ; day <= time
    day = '2024-03-10' ; n BETWEEN -1 AND d ; n NOT IN (1, 2, NULL) ; s IN ('a', t) ; i IS DISTINCT FROM n
    s IS NOT DISTINCT FROM t ; b IS TRUE ; b IS NOT FALSE ; s IS NULL ; b AND n > 0 OR NOT i < 2 ; i <> n
    i + n ; i - d ; i * d ; d * d ; d * w ; w + d ; f * d + 1.5 ; -d ; -f ; 2147483647 + n ; 1e3 * i
    i / n ; d / n ; w / d ; f / f ; i // n ; d // n ; i % n ; d % n ; f % n ; mod(i, n) ; n ** 2
    abs(d) ; abs(i) ; round(d) ; round(d, 2) ; round(d, -1) ; round(i, -1) ; round(i) ; round(w, 12)
    round(f) ; round(f, 2) ; round(f, -1) ; round(g, 3) ; sign(d) ; sign(f) ; isfinite(f)
    floor(d) ; floor(f) ; floor(g) ; floor(i) ; ceil(d) ; ceiling(f) ; trunc(d) ; trunc(f) ; trunc(i)
    power(abs(f) % 9 + 1, n) ; pow(n, 0.5) ; sqrt(f) ; exp(n) ; ln(nullif(f, 0)) ; log10(nullif(i, 0))
    printf('%.8e', nullif(g, 5e-324)) ; printf('%.2e', f) ; CAST(round(f) AS TEXT) ; CAST(ceil(f) AS TEXT)
    CAST(f AS INTEGER) ; CAST(d AS INTEGER) ; TRY_CAST(g AS INTEGER) ; CAST(b AS INTEGER) ; CAST(d AS FLOAT)
    CAST(d AS DECIMAL(9, 1)) ; TRY_CAST(i AS DECIMAL(4, 1)) ; TRY_CAST(f AS DECIMAL(12, 2)) ; CAST(d AS BOOLEAN)
    TRY_CAST(g AS DECIMAL(38, 2)) ; CAST(f AS BOOLEAN) ; CAST(time AS DATE) ; CAST(day AS TIMESTAMP)
    TRY_CAST(digits AS INTEGER) ; TRY_CAST(digits AS FLOAT) ; TRY_CAST(digits AS DECIMAL(6, 2))
    TRY_CAST(spelled AS DATE) ; TRY_CAST(spelled AS TIMESTAMP) ; TRY_CAST(word AS BOOLEAN) ; DATE '2024-3-1'
    s || t ; s || i ; concat(s, NULL, f, day) ; concat_ws(t, s, NULL, d) ; length(s) ; len(s) ; lower(s)
    upper(s) ; trim(s) ; ltrim(s) ; rtrim(s) ; trim(s, t) ; ltrim(s, t) ; rtrim(s, t) ; trim(LEADING 'a' FROM s)
    left(s, n) ; right(s, n) ; substring(s, n) ; substring(s, n, i % 5) ; substr(s, 2, n) ; replace(s, t, '$1')
    split_part(s, t, n) ; lpad(s, n, '0x') ; rpad(s, n, '😀') ; contains(s, t) ; starts_with(s, t) ; md5(s)
    ends_with(s, t) ; strpos(s, t) ; instr(s, t) ; position(t IN s) ; sha256(s) ; s LIKE t ; s NOT LIKE 'a_b%'
    s ILIKE '%iσ%' ; s LIKE '%\ %' ; list_extract(string_split(s, t), n) ; len(string_split(s, t))
    array_to_string(list_slice(string_split(s, ','), 1, n), '+') ; s || '$' || '{user.name}'
    regexp_matches(s, '[0-9]+') ; regexp_matches(s, 'b$') ; regexp_matches(s, 'a.b') ; regexp_matches(s, '\s')
    regexp_matches(s, 'ADA|Σ', 'i') ; regexp_matches(s, '\p{Han}{2}') ; regexp_matches(s, '[^\w\s&&[]')
    regexp_full_match(s, 'a|abba') ; regexp_full_match(s, '(?s).*\r?') ; regexp_matches(s, 'a{,2}|\be\b|[]-]')
    regexp_extract(s, '[0-9]+') ; regexp_extract(s, '(?P<l>[a-z])(b)?', 2) ; regexp_extract(s, '.x')
    regexp_replace(s, '[0-9]', '') ; regexp_replace(s, '(a)(b)?', '<\2\1\0>1$', 'g') ; regexp_replace(s, '$', '!')
    regexp_replace(s, 'b*', '-', 'g') ; regexp_replace(s, '(\w)(\d)', '\21\\') ; regexp_replace(s, '\b', '|', 'g')
    dayname(day) ; monthname(time) ; last_day(day) ; last_day(time) ; make_date(2024, abs(n) % 12 + 1, 28)
    epoch_ms(i % 100000000000) ; date_part('dow', day) ; extract(year FROM time) ; datepart('doy', day)
    day + n ; n + day ; day - n ; day - DATE '2024-01-01' ; date_add(day, n) ; date_add(day, INTERVAL 1 MONTH)
    day - INTERVAL '2 weeks' ; time + INTERVAL (n) MONTH ; day + n * INTERVAL 1 YEAR ; day + INTERVAL 90 MINUTE
    time - to_days(n) ; INTERVAL 1 DAY + time ; datetrunc('month', day) ; datediff('day', day, time)
    datesub('days', day, time) ; strftime(day, '%d/%m/%Y') ; strftime(time, '%y %-m %-d %j %a %A %b %B T%%')
    strftime(time, '%H:%M:%S.%f %I%p %-H') ; try_strptime(spelled, '%d/%m/%Y') ; try_strptime(spelled, '%d/%m/%y')
    try_strptime(spelled, '%Y%m%d') ; try_strptime(spelled, '%Y-%m-%d %H:%M') ; strptime(strftime(day, '%Y %m'), '%Y %m')
    round(round(round(round(round(round(f / 3, 6) / 3, 5) / 3, 4) / 3, 3) / 3, 2) / 3, 1)
    """),
    *_each("CAST(… AS TEXT)", "i", "d", "w", "r", "f", "g", "b", "day", "time"),
    *_each("…(time)", *_UNITS, "isodow", "dayofweek", "dayofyear", "dayofmonth", "weekofyear", "epoch"),
    *_each("date_trunc('…', time)", *_UNITS),
    *_each("date_diff('…', day, time)", *_UNITS),
    *_each("date_sub('…', day, time)", *_UNITS),
]

FAILING = _lines(r"""
    big + 1 ; -big ; abs(big) ; CAST(s AS INTEGER) ; CAST(spelled AS DATE) ; CAST(g AS INTEGER) ; g * g ; ln(i)
    CAST(i AS DECIMAL(4, 1)) ; strptime(spelled, '%Y') ; make_date(2024, 2, 30 + n * 0) ; lpad(s, 9, '')
    day + INTERVAL 9000 YEAR ; CAST('x' AS DATE) > day
""")

QUERIES = _lines(r"""
    SELECT n, n IN (SELECT n FROM y WHERE n > 1) AS a, n NOT IN (SELECT n FROM y WHERE n > 1 OR n IS NULL) AS b, n IN (SELECT n FROM y WHERE false) AS c FROM y
    SELECT n, count(*) AS c FROM y WHERE NOT (n < 50 AND n IN (SELECT nullif(n, 1) FROM y)) GROUP BY (1)
    SELECT * FROM x ; SELECT i, s FROM x WHERE b LIMIT 7 OFFSET 3 ; SELECT 1 AS one, 'a' AS text, NULL AS none
    SELECT i, row_number() OVER () AS place, lag(n) OVER () AS before FROM x
    SELECT * EXCLUDE (s, t) REPLACE (i + 1 AS i) FROM x ORDER BY n DESC NULLS FIRST, f LIMIT 20
    SELECT DISTINCT b, n FROM x ORDER BY ALL ; SELECT DISTINCT ON (b) b, i FROM x ORDER BY b, i DESC
    SELECT i + 1 AS j, j * 2 AS k FROM x WHERE k > 4 ORDER BY -j, t ; SELECT s FROM x ORDER BY s
    SELECT -i AS i FROM x ORDER BY i LIMIT 50 ; SELECT -i AS i FROM x ORDER BY i + 0 LIMIT 50
    SELECT b, count(*) AS c, count(DISTINCT s) AS u, sum(i) AS total, sum(d) AS ds, avg(d) AS m FROM x GROUP BY b
    SELECT n, min(s) AS l, max(time) AS h, median(d) AS md, avg(big) AS a, count_if(b) AS c FROM x GROUP BY 1
    SELECT year(day) + 1 AS y, sum(i) // 2 AS half, bool_and(b) AS e, bool_or(b) AS a FROM x GROUP BY ALL
    SELECT round(f / 3, 1) AS k, stddev(n) AS sd, stddev_samp(d) AS sd2 FROM x GROUP BY k
    SELECT t, avg(n) AS n FROM x GROUP BY t HAVING n * 2 > 8.5 ; SELECT t FROM x GROUP BY t HAVING sum(n) > 110
    SELECT t, sum(d) AS d FROM x GROUP BY t ORDER BY sum(d) DESC, count(*) LIMIT 3
    SELECT count(*) AS c, sum(i) AS s, count_if(b) AS k, string_agg(s, '') AS a, avg(i) AS m FROM x WHERE false
    SELECT b, arg_max(s, n) AS a, arg_min(i, n) AS c, max_by(d, t) AS e, min_by(t, day) AS g FROM x GROUP BY b
    SELECT n, string_agg(i, '+') AS a, string_agg(DISTINCT i, ',') AS u, string_agg(t, '' ORDER BY d DESC) AS o FROM x GROUP BY n
    SELECT sum(DISTINCT n) AS a, sum(i) FILTER (WHERE b) AS c, count(*) FILTER (WHERE n > 0) AS e FROM x
    SELECT t, sum(n) AS total, rank() OVER (ORDER BY sum(n) DESC) AS place FROM x GROUP BY t ORDER BY place
    SELECT i, n, dense_rank() OVER w AS a, percent_rank() OVER w AS p, cume_dist() OVER w AS c, ntile(4) OVER w AS q FROM x WINDOW w AS (PARTITION BY b ORDER BY n)
    SELECT i, lead(d, 2, 0) OVER (ORDER BY n) AS l, first_value(s) OVER (PARTITION BY n ORDER BY i) AS v FROM x
    SELECT sum(d) OVER (ORDER BY n) AS a, avg(i) OVER (ORDER BY n ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) AS m, count(*) OVER (PARTITION BY t) AS c FROM x
    SELECT last_value(i) OVER w AS l, nth_value(i, 2) OVER w AS h FROM x WINDOW w AS (ORDER BY d ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)
    SELECT n, i FROM x QUALIFY row_number() OVER (PARTITION BY n ORDER BY d DESC) = 1
    SELECT * FROM (SELECT DISTINCT t, n FROM x) JOIN y USING (n) ; SELECT * FROM y FULL JOIN (SELECT DISTINCT n FROM x) AS z USING (n)
    SELECT * FROM (SELECT DISTINCT n FROM x) NATURAL RIGHT JOIN y ; SELECT y.*, x.i FROM y LEFT JOIN x ON x.d = y.n AND x.b
    SELECT * FROM y SEMI JOIN x ON x.n = y.n ; SELECT * FROM y ANTI JOIN x USING (n) ; SELECT a.n, c."A b.c" FROM y a, y c
    SELECT a.n FROM y a CROSS JOIN y c WHERE a.n < c.n ; SELECT n, (SELECT max(i) FROM x WHERE x.n = y.n) AS m FROM y
    SELECT n FROM y WHERE EXISTS (SELECT 1 FROM x WHERE x.n = y.n) ; SELECT n FROM y WHERE n NOT IN (SELECT d FROM x)
    SELECT n, round(n / (SELECT sum(n) FROM y), 2) AS share FROM y WHERE n IN (SELECT i FROM x)
    WITH a(k) AS (SELECT n FROM y), c AS (SELECT k + 1 AS k FROM a) SELECT * FROM a JOIN c USING (k)
    SELECT n FROM y UNION SELECT d FROM x ORDER BY 1 DESC LIMIT 5 ; SELECT n FROM y UNION ALL SELECT NULL
    SELECT n FROM x INTERSECT SELECT n FROM y ; SELECT n FROM x EXCEPT ALL SELECT n FROM y
    (SELECT n FROM y ORDER BY n LIMIT 1) UNION ALL (SELECT i FROM x ORDER BY i DESC LIMIT 2)
    SELECT n FROM (SELECT n FROM y ORDER BY n DESC) WHERE n > 0 ; VALUES (2, 'a', NULL), (1.5, NULL, DATE '2024-03-10')
    SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS v(n, letter) JOIN y USING (n)
""")
OTHER = {"n": INTEGER, "A b.c": TEXT}
OTHER_ROWS = [(2, "two"), (1, "one"), (None, "none"), (99, None), (7, "seven"), (2, "again")]

REFUSED = {
    "reverse(s)": "“reverse”",
    "strip_accents(s)": "“strip_accents”",
    "hash(i)": "“hash”",
    "1 + levenshtein(s, t)": "“levenshtein”",
    "round(d, 2) + round(f, n)": "“round” with an argument 2 that is not a constant",
    "regexp_matches(s, t)": "“regexp_matches” with an argument 2 that is not a constant",
    "regexp_matches(s, '[[:alpha:]]')": "“[:alpha:]” in a pattern",
    "regexp_matches(s, '(?m)^a')": "“(?m)” in a pattern",
    "strftime(day, '%U')": "“strftime” with “%U”",
    "date_trunc('century', day)": "The unit “century”",
    "day + INTERVAL '1 year 2 days'": "This interval",
    "CAST(i AS UBIGINT)": "The type UBIGINT",
    "i & 1": "“… & 1”",
}
REFUSED_QUERIES = {
    "SELECT i FROM x WHERE i > ALL (SELECT n FROM y)": "ALL (SELECT … FROM …)",
    "SELECT x.i FROM x, y a RIGHT JOIN y b ON a.n = b.n": "comma",
    "SELECT x.i FROM x, y a JOIN y b USING (n)": "comma",
    "SELECT mode(i) AS m FROM x": "“mode”",
    "SELECT b, count(*) AS c FROM x GROUP BY ROLLUP (b)": "ROLLUP",
    "SELECT * FROM range(3)": "“range”",
    "SELECT i FROM x ASOF JOIN y ON x.n >= y.n": "ASOF JOIN",
    "SELECT n FROM y UNION BY NAME SELECT n FROM x": "UNION",
    "WITH RECURSIVE a(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM a WHERE n < 3) FROM a": "WITH RECURSIVE",
    "SELECT median(i) OVER (ORDER BY n) AS m FROM x": "“median” with “OVER”",
}

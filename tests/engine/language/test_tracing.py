"""What flows into each column of a query, for every form of SQL."""

import pytest

from tests.engine.language.support import MACROS
from tests.engine.support import origins
from workbench.engine.language.queries import compile_query
from workbench.engine.relation import Relation
from workbench.engine.types import INTEGER, Field

TABLES = {"t": "kab", "u": "kac"}
CHAIN = ", ".join(f"c{n + 1} AS (SELECT a FROM c{n})" for n in range(120))
# fmt: off
CASES = {
    "SELECT a, a + b AS s, 1 AS one FROM t WHERE k > 0 ORDER BY k LIMIT 3": "a: t.a; s: t.a t.b; one:",
    "SELECT A AS x, x * b AS y FROM T": "x: t.a; y: t.a t.b",
    "SELECT CASE WHEN k > 0 THEN a END AS x, b / a AS y FROM t": "x: t.a t.k; y: t.a t.b",
    "SELECT DISTINCT ON (k) a FROM t ORDER BY k, b": "a: t.a",
    "SELECT #2 AS x FROM t": "x: t.a",
    "SELECT hash(t) % 2 = 0 AS x FROM t": "x: t.a t.b t.k",
    "SELECT list_sum(list_transform([a, 1], lambda k: k + 1)) AS x FROM t": "x: t.a",
    "SELECT s.p AS x FROM (SELECT {'p': a} AS s, b FROM t)": "x: t.a",
    # Stars
    "FROM t": "k: t.k; a: t.a; b: t.b",
    "SELECT * EXCLUDE (k) REPLACE (a + k AS a) RENAME (b AS z) FROM t": "a: t.a t.k; z: t.b",
    "SELECT u.* FROM t JOIN u ON t.b = u.c": "k: u.k; a: u.a; c: u.c",
    "SELECT * FROM t AS v(x, y)": "x: t.k; y: t.a; b: t.b",
    "SELECT k, max(COLUMNS('a|b')) FROM t GROUP BY k": "k: t.k; a: t.a; b: t.b",
    "WITH w AS (FROM t) SELECT b FROM (SELECT COLUMNS(* EXCLUDE (k)) + k FROM w)": "b: t.b t.k",
    "SELECT coalesce(*COLUMNS(['a', 'b'])) AS x, k FROM t": "x: t.a t.b; k: t.k",
    # Groups
    "SELECT k, sum(a) AS s, count(*) AS n FROM t GROUP BY k HAVING max(b) > 0": "k: t.k; s: t.a; n:",
    "SELECT k + b AS g, count(DISTINCT a) AS n FROM t GROUP BY ALL": "g: t.b t.k; n: t.a",
    "SELECT k, sum(a) AS s FROM t GROUP BY ROLLUP (k)": "k: t.k; s: t.a",
    "SELECT sum(a) FILTER (WHERE b > 0) AS s FROM t": "s: t.a",
    "SELECT first(a ORDER BY b) AS x, arg_max(a, k) AS y FROM t": "x: t.a t.b; y: t.a t.k",
    # Windows
    "SELECT sum(a) OVER (PARTITION BY k ORDER BY b) AS x FROM t": "x: t.a t.b t.k",
    "SELECT row_number() OVER (ORDER BY b) AS x, lag(a) OVER () AS y FROM t": "x: t.b; y: t.a",
    "SELECT count(*) OVER w AS x FROM t WINDOW w AS (PARTITION BY k)": "x: t.k",
    "SELECT rank() OVER (ORDER BY sum(a)) AS x FROM t GROUP BY k": "x: t.a",
    "SELECT a FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY b) = 1": "a: t.a",
    # Joins
    "SELECT t.a, c FROM t JOIN u ON t.k = u.k": "a: t.a; c: u.c",
    "SELECT y.a FROM t x JOIN t y ON x.b = y.k": "a: t.a",
    "SELECT * FROM t SEMI JOIN u USING (k)": "k: t.k; a: t.a; b: t.b",
    "SELECT k FROM t JOIN u USING (k)": "k: t.k",
    "SELECT k FROM t LEFT JOIN u USING (k)": "k: t.k",
    "SELECT k, t.k AS own FROM t RIGHT JOIN u USING (k)": "k: u.k; own: t.k",
    "SELECT k + 1 AS x FROM t FULL JOIN u USING (k)": "x: t.k u.k",
    "FROM t NATURAL RIGHT JOIN u": "k: u.k; a: u.a; b: t.b; c: u.c",
    "FROM t FULL JOIN u USING (k, a)": "k: t.k u.k; a: t.a u.a; b: t.b; c: u.c",
    "SELECT x FROM t, LATERAL (SELECT c + b AS x FROM u WHERE u.k = t.k)": "x: t.b u.c",
    "SELECT j.c, b FROM (t JOIN u USING (k)) AS j": "c: u.c; b: t.b",
    # Subqueries and CTEs
    "SELECT y FROM (SELECT a + b, k FROM t) s(y, z)": "y: t.a t.b",
    "SELECT (SELECT max(c) FROM u WHERE u.k = t.k) AS x FROM t": "x: u.c",
    "SELECT a FROM t WHERE k IN (SELECT k FROM u)": "a: t.a",
    "SELECT b IN (SELECT c FROM u) AS x, EXISTS (FROM u WHERE c = b) AS y FROM t": "x: t.b u.c; y:",
    "WITH u AS (SELECT b AS c FROM t), v(x) AS (FROM u) FROM v": "x: t.b",
    f"WITH c0 AS (FROM t), {CHAIN} FROM c120": "a: t.a",
    "WITH RECURSIVE r(x, y, z) AS (FROM t UNION SELECT y, z, x FROM r) SELECT x FROM r": "x: t.a t.b t.k",
    "SELECT CASE WHEN EXISTS (FROM u) THEN (SELECT a + c FROM u LIMIT 1) END AS x FROM t": "x: u.a u.c",
    # Sets
    "SELECT a, b FROM t UNION ALL SELECT c, k FROM u": "a: t.a u.c; b: t.b u.k",
    "SELECT a + 1 AS x FROM t UNION SELECT a + 1 AS x FROM u": "x: t.a u.a",
    "SELECT a, b FROM t UNION BY NAME SELECT c, a FROM u": "a: t.a u.a; b: t.b; c: u.c",
    "(SELECT a FROM t ORDER BY b LIMIT 1) UNION (SELECT c FROM u) ORDER BY 1": "a: t.a u.c",
    "SELECT a FROM t EXCEPT SELECT c FROM u": "a: t.a",
    "SELECT a FROM t INTERSECT SELECT c FROM u": "a: t.a",
    # Tables that a query makes
    "SELECT n, a FROM range(3) r(n), t": "n:; a: t.a",
    "FROM (VALUES (1, 2)) v(x, y)": "x:; y:",
    "SELECT x, y FROM t, LATERAL (VALUES (a, 1), (b, k)) v(x, y)": "x: t.a t.b; y: t.k",
    "SELECT x, k FROM t, unnest([a, b]) n(x)": "x: t.a t.b; k: t.k",
    "SELECT unnest([a, b]) AS x FROM t": "x: t.a t.b",
    "PIVOT t ON b IN (1, 2) USING sum(a) GROUP BY k": "k: t.k; 1: t.a; 2: t.a",
    "PIVOT t ON b IN (1) GROUP BY k": "k: t.k; 1:",
    "FROM t PIVOT (sum(a) AS s, max(k) AS m FOR b IN (1, 2))": "1_s: t.a; 1_m: t.k; 2_s: t.a; 2_m: t.k",
    "SELECT p.k, x FROM t PIVOT (sum(a) FOR b IN (1 AS x)) AS p": "k: t.k; x: t.a",
    "SELECT y FROM t PIVOT (sum(a) FOR b IN (1)) AS p(x, y)": "y: t.a t.b t.k",
    "UNPIVOT t ON COLUMNS(* EXCLUDE (k))": "k: t.k; name:; value: t.a t.b",
    "FROM (FROM t) UNPIVOT (v FOR n IN (a, b))": "k: t.k; n:; v: t.a t.b",
}
# fmt: on


@pytest.mark.parametrize("sql", CASES, ids=lambda sql: sql[:70])
def test_what_flows_into_each_column(sql):
    inputs = {id: Relation.scan([Field(name, INTEGER) for name in names]) for id, names in TABLES.items()}
    assert origins(compile_query(sql, inputs, MACROS).relation, inputs) == CASES[sql]

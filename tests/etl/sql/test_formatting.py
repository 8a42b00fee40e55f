import pytest

from etl.sql.formatting import format_script

MESSY = """create table if not exists t (a int,b text) partitioned by (ds text); -- kept
-- Nightly
insert overwrite table t partition (ds='${bizdate}') with w as (select a, left(b,2) as End from u)
select  a,extract(year from d) from w left join v on w.a=v.a -- why
where a between 1 and ${top} and b in (select b from x) and c is distinct from 'from  x' group by 1,2"""
TIDY = """CREATE TABLE IF NOT EXISTS t (a int, b text)
PARTITIONED BY (ds text); -- kept
-- Nightly
INSERT OVERWRITE TABLE t PARTITION (ds='${bizdate}') WITH w AS (
  SELECT a,
    LEFT(b, 2) AS End
  FROM u
)
SELECT a,
  extract(year FROM d)
FROM w
LEFT JOIN v ON w.a=v.a -- why
WHERE a between 1 AND ${top}
  AND b IN (
    SELECT b
    FROM x
  )
  AND c IS DISTINCT FROM 'from  x'
GROUP BY 1, 2
"""


def test_a_script_is_laid_out_by_clause():
    assert format_script(MESSY) == TIDY
    assert format_script(TIDY) == TIDY


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "SELECT 'a'\n'b'\n",
        "SELECT 1 - -1 || $$ a,b $$ || 1e3 || x'ff'\n",
        "SELECT 'open  from",
        ")\n",
        "SELECT 1 -- a\n+ 2\n",
    ],
)
def test_what_has_a_meaning_stays(sql):
    assert format_script(sql).strip() == sql.strip()

import pytest

from tests.engine.language.support import SALE, fault
from workbench.engine.language.formulas import compile_formula
from workbench.engine.language.queries import compile_query

QUERIES = [
    ("SELECT * FROM '{file}'", "There is no input"),
    ('SELECT * FROM "{file}"', "There is no input"),
    ("SELECT * FROM read_csv('{file}')", "no files or settings"),
    ("SELECT (SELECT count(*) FROM glob('{file}'))", "no files or settings"),
    ("SELECT * FROM sales, LATERAL read_text('{file}')", "no files or settings"),
    ("SELECT * FROM main.read_csv('{file}')", "There is no input"),
    ("SELECT * FROM query('SELECT 1')", "no files or settings"),
    ("SELECT * FROM query_table('sales')", "no files or settings"),
    ("SELECT * FROM duckdb_settings()", "no files or settings"),
    ("SELECT * FROM pragma_version()", "no files or settings"),
    ("SELECT * FROM information_schema.tables", "There is no input"),
    ("SELECT * FROM tagloom_input_0", "There is no input"),
    ("WITH duckdb_tables AS (FROM duckdb_tables) FROM duckdb_tables", "There is no input"),
    (
        "WITH RECURSIVE duckdb_tables AS (FROM duckdb_tables) SELECT 1 FROM duckdb_tables",
        "before it is defined",
    ),
    ("SELECT * FROM (WITH sqlite_master AS (SELECT 1) SELECT 2), sqlite_master", "There is no input"),
    ("SELECT * FROM range(length(current_setting('threads')))", "works on the system"),
    ("SELECT * FROM (DESCRIBE sales)", "Only a SELECT"),
    ("SELECT * FROM sales USING SAMPLE 1", "Sample operator"),
    ("SELECT '，' AS a, 1 ，b", "in place of the wide"),
    ("SELECT 1; SELECT 2", "only one query"),
    ("COPY sales TO '{file}'", "Only a SELECT"),
    ("ATTACH '{file}'", "Only a SELECT"),
    ("PRAGMA version", "Only a SELECT"),
    ("SET threads = 1", "Only a SELECT"),
    ("WITH a AS (SELECT 1) INSERT INTO sales FROM a", "Only a SELECT"),
    ("WITH a AS (DELETE FROM sales RETURNING *) FROM a", "Only a SELECT"),
]

TERMS = [
    ("current_setting('threads')", "works on the system"),
    ("\"CURRENT_SETTING\"('threads')", "works on the system"),
    ("('threads').current_setting()", "by its name alone"),
    ("getenv('HOME')", "getenv"),
    ("version()", "works on the system"),
    ("current_schema", "works on the system"),
    ("pg_get_viewdef(1)", "works on the system"),
    ("json_serialize_plan('SELECT 1')", "works on the system"),
    ("nextval('s')", "works on the system"),
    ("random()", "Sample operator"),
    ("uuid()", "Sample operator"),
    ("now()", "${bizdate}"),
    ("current_date", "${bizdate}"),
    ("year(CURRENT_TIMESTAMP)", "${bizdate}"),
    ("year(ago(INTERVAL 1 DAY))", "${bizdate}"),
    ("year(age(day))", "${bizdate}"),
    ("to_timestamp(0)::DATE", "no time zone"),
    ("sold::TIMESTAMPTZ::TEXT", "no time zone"),
    ("?", "${name}"),
    ("$1", "${name}"),
    ("$floor", "${name}"),
]


@pytest.mark.parametrize(("text", "words"), QUERIES)
def test_a_query_reaches_nothing_but_its_inputs(tmp_path, text, words):
    file = tmp_path / "private.csv"
    file.write_text("secret\n1\n")
    assert words in fault(compile_query, text.format(file=file), {"sales": SALE})[0]
    assert file.read_text() == "secret\n1\n"


@pytest.mark.parametrize(("term", "words"), TERMS)
def test_what_depends_on_more_than_the_row_is_refused(term, words):
    assert words in fault(compile_formula, term, SALE)[0]
    assert words in fault(compile_query, f"SELECT {term} FROM sales", {"sales": SALE})[0]

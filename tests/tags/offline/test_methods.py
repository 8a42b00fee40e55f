"""Table Mapping and SQL Processing, from the definition to the stored rows."""

from datetime import date

import pytest

from tests.scheduling.staleness import late
from tests.tags.offline.support import PEOPLE, mapping, query
from tests.workshop import DAY, definition, tag
from workbench.catalog import datasets
from workbench.engine.engines import Engine
from workbench.engine.errors import Invalid
from workbench.engine.lineage import Flow

DAILY = "ds,id,plan\n20240309,1,free\n20240310,1,paid\n20240310,2,free\n,3,free\n"


def names(shop, code):
    return [field.name for field in shop.dataset(code).fields]


@pytest.mark.parametrize("engine", [Engine.PANDAS, Engine.DUCKDB])
def test_both_methods_give_one_row_for_each_id_and_count_those_with_none(shop, engine):
    shop.load(), shop.load(PEOPLE, "people")
    shop.publish(mapping(filter={"field": "city", "op": "ne", "value": "Oslo"})), shop.publish(query())
    runs = [shop.run(code, engine=engine) for code in ("profile", "spending")]
    assert names(shop, "profile") == ["id", "city", "consent"]
    assert shop.rows("profile", DAY) == [(1, "Leeds", True), (2, "York", False)]
    assert shop.rows("spending", DAY) == [(1, 7), (2, 11)]
    assert [run.written.get().report for run in runs] == [["Left out 1 row with no entity ID."]] * 2


def test_any_field_can_be_renamed_described_and_published_as_a_tag(shop):
    shop.load(PEOPLE, "people")
    shop.publish(mapping(fields=[{"field": "city", "name": "town", "description": "Home"}, "id"]))
    shop.publish(tag(code="town", dataset="profile", metric="town"))
    shop.run("profile")
    assert shop.rows("town", DAY) == [(1, "Leeds"), (2, "York"), (3, "Oslo")]
    assert datasets.notes_of(shop.dataset("profile"))["town"].comment == "Home"


@pytest.mark.parametrize(
    "fields", [["city"], [{"name": "city"}], [{"field": "city"}], {"city": None}, {"city": {}}]
)
def test_fields_can_be_written_in_several_ways(fields):
    stated = definition(mapping(fields=fields))
    assert stated.dump()["fields"] == [{"field": "city"}]
    assert definition(stated.dump()).same_as(stated)


@pytest.mark.parametrize("engine", [Engine.PANDAS, Engine.DUCKDB])
def test_a_repeated_id_fails_the_run_and_is_named(shop, engine):
    shop.load("customer,amount\n7,1\n8,1\n8,2\n8,3\n7,5\n,1\n,1\n")
    shop.publish(mapping(source="orders", entity={"type": "customer", "field": "customer"}))
    shop.publish(query(sql="SELECT customer FROM orders WHERE customer = 7"))
    mapped, queried = (shop.run(code, engine=engine) for code in ("profile", "spending"))
    assert "“8” in “customer” is repeated: it has 3 rows. Other IDs are repeated too." in mapped.error
    assert "“7” in “customer” is repeated: it has 2 rows. An offline" in queried.error
    assert not mapped.written.exists()


def test_a_dated_mapping_reads_the_business_date_alone_and_keeps_each_result(shop):
    shop.load(DAILY, "people")
    job = shop.publish(mapping(date={"field": "ds", "format": "yyyymmdd"}, fields=["plan"]))
    shop.run("profile", date(2024, 3, 9))
    assert shop.run("profile").written.get().report == ["Left out 1 row with no date."]
    assert shop.rows("profile", date(2024, 3, 9)) == [(1, "free")]
    assert shop.rows("profile", DAY) == [(1, "paid"), (2, "free")]
    assert job.kind.dated_inputs(job.shown.definition, DAY)[0].spans == ((DAY, DAY),)
    shop.load(DAILY + "20241399,4,free\n", "people")
    assert "“20241399” in the field “ds”" in shop.run("profile").error


def test_a_late_row_marks_the_mapping_of_its_day_and_the_query_that_reads_it(shop):
    late.load(shop)
    shop.publish(mapping(source="orders", date={"field": "day"}, entity=query()["entity"]))
    shop.publish(query(sql="SELECT customer, amount FROM profile"))
    for day in (4, 6):
        shop.run("profile", late.march(day)), shop.run("spending", late.march(day))
    late.append(shop, 6)
    assert late.stale() == {("profile", 6), ("spending", 6)}


def test_a_run_fails_rather_than_lose_a_field_that_a_tag_shows(shop):
    shop.load(PEOPLE, "people")
    shop.publish(mapping()), shop.publish(tag(code="city", dataset="profile", metric="city"))
    shop.load("id,consent\n1,true\n", "people")
    assert "no field “city”, which a tag shows" in shop.run("profile").error


def test_a_query_names_tables_in_three_ways_and_takes_values_as_values(shop):
    shop.load(), shop.load(PEOPLE, "people")
    sql = f"""-- ${{unused}}
        SELECT p.city, o.customer, max(o.amount) AS most FROM ${{catalog}}.orders o
        JOIN {shop.project.code}.people p ON p.id = o.customer
        WHERE p.city <> '${{city}}' AND o.customer IN (SELECT id FROM people) GROUP BY ALL;"""
    job = shop.publish(query(sql=sql, parameters={"city": "York"}))
    shop.run("spending")
    assert shop.rows("spending", DAY) == [(1, "Leeds", 7)]
    shop.run("spending", parameters={"city": "' OR ''='"})
    assert len(shop.rows("spending", DAY)) == 2
    sources = {
        use.reference: shop.dataset(use.reference.split(".")[-1])
        for use in job.kind.inputs(job.shown.definition)
    }
    assert {flow for flow in job.kind.lineage(job.shown.definition, shop.project, sources) if flow[1]} == {
        Flow("orders", "customer", "spending", "customer"),
        Flow("orders", "amount", "spending", "most"),
        Flow(f"{shop.project.code}.people", "city", "spending", "city"),
    }


def test_a_mistake_in_a_query_is_told_with_its_place(shop):
    shop.load()
    for sql, at, said in [
        ("SELECT customer\nFROM orders WHERE", "WHERE", "Line 2: Something is missing"),
        ("SELECT customer FROM\nordrs", "ordrs", "Line 2: There is no"),
        ("SELECT customer,\namont FROM orders", "amont", "Did you mean “amount”?"),
        ("SELECT customer FROM orders WHERE amount > ${least}", "${least}", "has no value"),
        ("SELECT * FROM 'orders.csv'", "'orders.csv'", "cannot name a table"),
        ("DELETE FROM orders", "DELETE", "Only a SELECT"),
        ("SELECT 1 AS customer; SELECT 2", ";", "only one query"),
    ]:
        with pytest.raises(Invalid) as refused:
            shop.publish(query(sql=sql))
        [finding] = refused.value.findings
        assert (finding.place, sql[slice(*finding.span)]) == (("sql",), at)
        assert said in finding.message


def test_a_mistake_in_a_mapping_is_told_with_its_key(shop):
    shop.load(PEOPLE, "people")
    for changes, said in [
        ({"method": "magic"}, "method: “magic” is not a method"),
        ({"fields": ["citty"]}, "fields[0].field: There is no field “citty”. Did you mean “city”?"),
        ({"fields": ["city", "city"]}, "fields[1].field: “city” is listed twice"),
        ({"fields": {"city": "ID"}}, "fields[0].name: Another field is named “ID”"),
        ({"fields": {"city": {"lookup": "towns"}}}, "fields[0].lookup: There is no lookup table"),
        ({"entity": {"type": "customer", "field": "consent"}}, "entity.field: “consent” is boolean"),
        ({"filter": {"field": "age", "op": "empty"}}, "filter: There is no field “age”"),
    ]:
        with pytest.raises(Invalid) as refused:
            shop.publish(mapping(**changes))
        assert said in str(refused.value)

import io
import json

import openpyxl
import pyarrow.parquet as pq
import pytest

from tests.workshop import activity

URL = "/p/shop/data/orders/"


@pytest.fixture
def client(browse, shop):
    return browse(shop.user)


def shown(page):
    return [[cell.text for cell in row] for row in page.context["grid"].rows.cells()]


def test_the_grid_filters_sorts_and_pages(client, shop):
    shop.load("n\n" + "\n".join(map(str, range(1000, 1120))))
    page = client.get(
        URL,
        {
            "filter": json.dumps({"field": "n", "op": "lt", "value": "1052"}),
            "sort": "n",
            "descending": "on",
            "page": 2,
        },
    )
    assert shown(page) == [["1,001"], ["1,000"]]
    assert "51 to 52 of 52 rows" in page.text


def test_a_wrong_filter_is_marked_where_it_is_and_shows_no_rows(client, shop):
    shop.load()
    tests = [
        {"field": "region", "op": "eq", "value": "east"},
        {"field": "amount", "op": "gt", "value": "lots"},
    ]
    page = client.get(URL, {"filter": json.dumps({"any": tests})})
    [finding] = page.context["grid"].form.fields["filter"].widget.findings
    assert (finding.place, shown(page)) == (("any", 1), [])


@pytest.mark.parametrize(
    "query", ["filter={", "filter=[]", "filter=" + "[" * 5000, "page=x&sort=nope", "version=" + "9" * 30]
)
def test_a_mangled_address_is_no_crash(client, shop, query):
    shop.load()
    assert client.get(f"{URL}?{query}").status_code == 200


def test_long_ids_keep_every_digit_in_the_grid_json_and_downloads(client, shop):
    ids = ["9007199254740993", "9007199254740992"]
    shop.load(f"customer_id,n\n{ids[0]},1\n{ids[1]},2\n,3\n")
    assert [row[0] for row in shown(client.get(URL))] == [*ids, "NULL"]
    assert {v["value"] for v in client.get(f"{URL}values/?field=customer_id").json()["values"]} == set(ids)
    assert (
        client.get(f"{URL}rows.csv").getvalue().decode()
        == f"\ufeffcustomer_id,n\n{ids[0]},1\n{ids[1]},2\n,3\n"
    )
    sheet = openpyxl.load_workbook(io.BytesIO(client.get(f"{URL}rows.xlsx").getvalue())).active
    assert [cell.value for cell in sheet["A"]] == ["customer_id", *ids, None]
    table = pq.read_table(io.BytesIO(client.get(f"{URL}rows.parquet").getvalue()))
    assert table["customer_id"].to_pylist() == [*map(int, ids), None]


def test_a_field_takes_a_comment_and_can_be_marked_as_an_id(client, shop):
    shop.load("member\n12345\n")
    assert shown(client.get(URL)) == [["12,345"]]
    client.post(f"{URL}fields/note/?field=member", {"comment": "Card number", "is_identifier": "on"})
    assert shown(client.get(URL)) == [["12345"]]
    assert "Card number" in client.get(f"{URL}fields/").text


def test_an_old_version_can_be_seen_and_restored(client, shop):
    old = shop.load("n\n1\n").versions.get()
    shop.load("n\n2\n")
    page = client.get(old.get_absolute_url())
    assert (shown(page), page.context["is_current"]) == ([["1"]], False)
    client.post(f"{URL}versions/{old.pk}/restore/", {"seen": 2})
    assert shown(client.get(URL)) == [["1"]]


def test_a_version_of_another_dataset_cannot_be_read_through_this_one(client, shop, outsider):
    shop.load()
    theirs = shop.elsewhere(outsider, "theirs").load("secret\n1\n").versions.get()
    assert "grid" not in client.get(URL, {"version": theirs.pk}).context


def test_a_grant_made_on_the_page_opens_the_rows_until_it_is_revoked(client, browse, shop, outsider):
    shop.load()
    client.post(f"{URL}grants/", {"user": outsider.pk, "action": "read"})
    assert len(shown(browse(outsider).get(URL))) == 5
    client.post(f"{URL}grants/", {"revoke": f"{outsider.pk}:read"})
    assert browse(outsider).get(URL).status_code == 404


def test_a_table_is_deleted_once_no_job_reads_it(client, shop):
    shop.load()
    shop.publish(activity())
    shop.run()
    assert "read by shop.activity" in client.post(f"{URL}delete/").text
    client.post("/p/shop/jobs/activity/delete/")
    client.post(f"{URL}delete/")
    assert not shop.project.datasets.exists()
    assert shop.load(code="activity").code == "activity"


def test_a_suggested_value_that_looks_like_a_macro_finds_its_row(client, shop):
    shop.load("note,n\n${bizdate} $[5] $,1\n")
    [offered] = client.get(f"{URL}values/?field=note").json()["values"]
    page = client.get(URL, {"filter": json.dumps({"field": "note", "op": "eq", "value": offered["value"]})})
    assert shown(page) == [["${bizdate} $[5] $", "1"]]


def test_a_folder_holds_its_own_datasets_and_those_below_it(client, shop):
    for code, folder in {"a": "Sales", "b": " Sales / Raw", "c": "Salesmen"}.items():
        shop.load(code=code)
        client.post(f"/p/shop/data/{code}/details/", {"name": code, "owner": shop.user.pk, "folder": folder})
    page = client.get("/p/shop/data/?folder=Sales").context
    assert page["folders"] == ["Sales", "Sales/Raw", "Salesmen"]
    assert [dataset.code for dataset in page["listing"].table.data] == ["a", "b"]

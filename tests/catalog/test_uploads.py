import errno
from datetime import timedelta

import pytest
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.test.client import encode_multipart
from django.utils import timezone

from workbench.catalog import uploads
from workbench.catalog.models import Upload
from workbench.catalog.upload_work import work_on

NEW = {"destination": "new", "name": "Sales", "code": "sales", "trim": "on"}


class Uploader:
    def __init__(self, client, content, query=""):
        self.client = client
        self.url = client.post(
            f"/p/shop/uploads/{query}", {"file": SimpleUploadedFile("My Sales.csv", content)}
        ).url
        self.id = Upload.objects.latest("created_at").pk

    def wait(self):
        work_on(self.id)
        return self.client.get(self.url)

    def send(self, data):
        form = self.client.post(self.url, data).context["form"]
        assert not form.errors
        return self.wait()


@pytest.fixture
def upload(browse, shop):
    return lambda *arguments: Uploader(browse(shop.user), *arguments)


def test_the_detected_types_can_be_changed_before_the_load(upload, shop, settings):
    sent = upload(b"zip,day\n10115,20240310\n")
    form = sent.wait().context["form"]
    assert (form.schema, form["code"].value()) == ([["zip", "integer"], ["day", "integer"]], "my_sales")
    choices = NEW | {"type_0": "text", "partition_1": "on"}
    assert sent.send(choices).context["form"].schema[0] == ["zip", "text"]
    assert not shop.project.datasets.exists()
    assert sent.send(choices | {"load": ""}).url == "/p/shop/data/sales/"
    assert (shop.rows("sales"), shop.dataset("sales").partition_by) == ([("10115", 20240310)], ["day"])
    assert list(settings.UPLOAD_ROOT.iterdir()) == []


def test_a_type_that_does_not_fit_names_the_value_and_can_be_taken_back(upload, shop):
    sent = upload(b"n\n1\nmany\n")
    sent.wait()
    assert "many" in sent.send(NEW | {"type_0": "integer", "load": ""}).context["upload"].error
    sent.send(NEW | {"load": ""})
    assert shop.rows("sales") == [("1",), ("many",)]


def test_for_an_existing_table_replace_or_append_must_be_chosen(upload, shop):
    shop.load("n\n1\n")
    sent = upload(b"n\n2\n", "?table=orders")
    form = sent.wait().context["form"]
    assert (form["table"].value(), form["mode"].value()) == ("orders", None)
    existing = {"destination": "existing", "table": "orders", "load": ""}
    assert list(sent.client.post(sent.url, existing).context["form"].errors) == ["mode"]
    sent.send(existing | {"mode": "append"})
    assert shop.rows("orders") == [(1,), (2,)]


def test_a_new_table_never_overwrites_one_with_its_code(upload, shop):
    sent = upload(b"n\n2\n")
    sent.wait()
    sent.client.post(sent.url, NEW | {"load": ""})
    shop.load("n\n1\n", code="sales")
    assert "is taken" in sent.wait().context["upload"].error
    assert list(sent.client.post(sent.url, NEW | {"load": ""}).context["form"].errors) == ["code"]
    assert shop.rows("sales") == [(1,)]


def test_an_ambiguous_date_is_asked_about(upload):
    sent = upload(b"day,n\n04/02/2024,1\n")
    choices = sent.wait().context["upload"].question["choices"]
    days = {sent.send(NEW | {"date_format": choices[1][0]}).context["upload"].inspection["sample"][0][0]}
    sent = upload(b"day,n\n04/02/2024,1\n")
    sent.wait()
    days.add(sent.send(NEW | {"answer": choices[0][0]}).context["upload"].inspection["sample"][0][0])
    assert days == {"2024-02-04", "2024-04-02"}


def test_a_second_click_or_message_appends_once(upload, shop):
    shop.load("n\n1\n")
    sent = upload(b"n\n2\n")
    sent.wait()
    for _ in range(2):
        sent.client.post(
            sent.url, {"destination": "existing", "table": "orders", "mode": "append", "load": ""}
        )
    sent.wait()
    sent.wait()
    assert shop.rows("orders") == [(1,), (2,)]


def test_a_file_past_the_limit_is_refused(browse, shop, settings):
    settings.UPLOAD_BYTES = 5
    page = browse(shop.user).post("/p/shop/uploads/", {"file": SimpleUploadedFile("a.csv", b"n\n1\n2\n3\n")})
    assert "limit of 5 bytes" in page.text
    assert not Upload.objects.exists()


def test_the_sweep_tells_of_a_dead_worker_and_later_removes_the_file(upload, settings):
    upload(b"n\n1\n")
    Upload.objects.update(state="working", loading=True)
    uploads.sweep(timezone.now())
    assert Upload.objects.get().state == "working"
    uploads.sweep(timezone.now() + timedelta(minutes=1))
    assert "worker stopped" in Upload.objects.get(state="ready", loading=False).error
    uploads.sweep(timezone.now() + timedelta(days=8))
    assert list(settings.UPLOAD_ROOT.iterdir()) == []


def test_a_file_that_is_named_after_a_table_is_meant_for_it(upload, shop):
    shop.load("n\n1\n", code="my_sales")
    form = upload(b"n\n2\n").wait().context["form"]
    assert [form[name].value() for name in ("destination", "table", "mode")] == ["existing", "my_sales", None]


@pytest.mark.parametrize(
    ("content", "choices", "label"),
    [
        (b"a,b\n1,2,3\n", {}, "Header line"),
        (b"Customer name\nSmith,John\nDoe,Jane\n", {}, "Header line"),
        (b"a\n\xff\n", {"encoding": "utf-8"}, "Encoding"),
        (b"a\n04/02/2024\n", {}, "Date format"),
        (b"a;b\n1.234;x\n", {}, "Decimal mark"),
        (b"a\nmany\n", {"type_0": "date"}, "Texts that mean NULL"),
    ],
)
def test_an_error_names_the_pages_controls_and_no_flags(upload, content, choices, label):
    sent = upload(content)
    sent.wait()
    text = sent.send(NEW | choices).text
    assert f"(“{label}”, under Reading options)" in text
    assert "(--" not in text


def test_each_unfinished_upload_can_be_discarded_from_the_data_page(upload, browse, shop):
    first, second = upload(b""), upload(b"")
    text = browse(shop.user).get("/p/shop/data/").text
    assert all(f'action="{sent.url}discard/"' in text for sent in (first, second))
    assert (
        "1 file that you uploaded is not loaded"
        in first.client.post(f"{first.url}discard/", follow=True).text
    )


@pytest.mark.parametrize("htmx", [False, True])
def test_the_redirect_after_a_load_is_cached_apart_for_htmx(upload, browse, shop, htmx):
    sent = upload(b"n\n1\n")
    sent.wait()
    sent.send(NEW | {"load": ""})
    assert "HX-Request" in browse(shop.user, htmx=htmx).get(sent.url)["Vary"]


EXISTING = {"destination": "existing", "table": "orders", "trim": "on", "load": ""}


def test_an_upsert_shows_its_changes_first_and_again_if_the_table_has_moved(upload, shop):
    shop.load("id,v\n1,a\n")
    sent, order = upload(b"id,v\n1,b\n2,c\n", "?table=orders"), EXISTING | {"mode": "upsert", "key": "id"}
    sent.wait()
    assert "<strong>1</strong> replaced" in sent.send(order).text
    shop.load("id,v\n2,x\n", mode="append")
    assert "<strong>2</strong> replaced" in sent.send(order).text
    assert shop.rows("orders") == [(1, "a"), (2, "x")]
    sent.send(order)
    assert shop.rows("orders") == [(1, "b"), (2, "c")]


def test_the_next_file_is_read_as_the_last_was_and_a_repeat_is_asked_about(upload, shop):
    shop.load(
        text := "zip,day\n10115,01/02/2024\n", options={"date_format": "dd/mm/yyyy", "types": {"zip": "text"}}
    )
    sent = upload(text.encode(), "?table=orders")
    assert sent.wait().context["form"].schema == [["zip", "text"], ["day", "date"]]
    order = EXISTING | {"mode": "append", "date_format": "dd/mm/yyyy"}
    assert "Load it again" in sent.send(order).text
    sent.send(order | {"answer": "on"})
    assert len(shop.rows("orders")) == 2


def test_several_files_make_one_table(browse, shop, settings):
    files = [SimpleUploadedFile("b.csv", b"N\n2.5\n"), SimpleUploadedFile("a.csv", b"n\n1\n")]
    url = (client := browse(shop.user)).post("/p/shop/uploads/", {"file": files}).url
    client.post(url, NEW | {"load": ""})
    work_on(Upload.objects.get().pk)
    assert (shop.rows("sales"), list(settings.UPLOAD_ROOT.iterdir())) == ([(1,), (2.5,)], [])


def test_an_upload_that_is_cut_off_or_finds_the_disk_full_names_the_cause(
    browse, shop, settings, monkeypatch
):
    files = [SimpleUploadedFile(name, b"n\n" + b"1\n" * 500) for name in ("a.csv", "b.csv")]
    body, client = encode_multipart("edge", {"file": files}), browse(shop.user)

    def post(body):
        return client.post("/p/shop/uploads/", body, "multipart/form-data; boundary=edge").text

    def full(*arguments):
        raise OSError(errno.ENOSPC, "")

    assert "The upload was cut off" in post(body[:-300]).split("data-too-large")[0]
    monkeypatch.setattr(FileSystemStorage, "_save", full)
    assert "No space left on device" in post(body)
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    monkeypatch.setattr(TemporaryFileUploadHandler, "receive_data_chunk", full)
    assert "No space left on device. Nothing" in post(body)
    assert not Upload.objects.exists()


def test_a_chosen_type_outlasts_another_letter_case_and_refuses_no_file_that_lacks_its_column(upload, shop):
    shop.load("zip,old\n10115,1\n", options={"types": {"zip": "text", "old": "text"}})
    form = upload(b"ZIP\n10117\n", "?table=orders").wait().context["form"]
    assert (form.schema, form["type_0"].value()) == ([["ZIP", "text"]], "text")


def test_a_refused_append_promises_no_rows(upload, shop):
    shop.load("a\n1\n")
    (sent := upload(b"b\n1\n", "?table=orders")).wait()
    text = sent.send(EXISTING | {"mode": "append"}).text
    assert ("cannot be appended" in text, "will be added" in text) == (True, False)


def test_the_page_says_that_amounts_are_numbers_and_that_excel_has_shortened_ids(upload):
    content = "share;price;card;mass\n12,5%;3,00 €;1,23457E+15;5,97e24\n".encode()
    notes = " ".join(upload(content).wait().context["upload"].inspection["notes"])
    assert "percentages in “share” as numbers" in notes
    assert "“price” as numbers. All are in €." in notes
    assert "“card” has values such as “1,23457E+15”" in notes
    assert "“mass”" not in notes

import gzip
import os

import pytest

from etl.folders import approval
from etl.folders.models import ApprovedFolder
from tests.workshop import canvas
from workbench.catalog import writing
from workbench.engine.errors import UserError
from workbench.projects.inbox import unread

FETCH = {"kind": "folder_load", "code": "fetch", "folder": "inbox", "table": "orders"}


@pytest.fixture
def inbox(shop, administrator, tmp_path):
    (path := tmp_path / "inbox").mkdir()
    approval.approve(
        administrator, ApprovedFolder(code="inbox", name="Inbox", path=str(path)), [shop.project]
    )
    shop.load("id;v\n1;a\n", options={"nulls": ["-"]})
    return path


def drop(path, content, at=1000):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    os.utime(path, (at, at))


def test_each_finished_file_is_loaded_once_until_a_restore_takes_it_back(shop, inbox, tmp_path):
    shop.publish(FETCH)
    first = writing.current_version(shop.dataset("orders"))
    drop(inbox / "uploaded.csv", "id;v\n1;a\n")
    drop(inbox / "b.csv", "id,v\n2,-\n", at=999)
    drop(inbox / "b.csv.gz", gzip.compress(b"id,v\n2,-\n"))
    drop(inbox / "a.jsonl", '{"V": "c", "id": 3}')
    drop(inbox / "d.csv.part", "id,v\n4,d\n")
    drop(tmp_path / "outside.csv", "id,v\n5,e\n")
    (inbox / "link.csv").symlink_to(tmp_path / "outside.csv")
    (inbox / "young.csv").write_text("id,v\n6,")
    for _ in range(2):
        assert shop.run("fetch").state == "succeeded"
        assert shop.rows("orders") == [(1, "a"), (2, None), (3, "c")]
    assert shop.dataset("orders").versions.count() == 2
    writing.restore(shop.user, first)
    drop(inbox / "young.csv", "id,v\n6,f\n", at=2000)
    shop.run("fetch")
    assert [id for id, _ in shop.rows("orders")] == [1, 2, 3, 6]


def test_a_bad_or_grown_file_fails_the_run_and_nothing_changes(shop, inbox):
    shop.publish(FETCH)
    drop(inbox / "a.csv", "id,v\n2,b\n")
    drop(inbox / "b.csv", "id,w\n3,c\n")
    assert "b.csv: These rows cannot be appended" in shop.run("fetch").error
    assert shop.rows("orders") == [(1, "a")]
    (inbox / "b.csv").unlink()
    shop.run("fetch")
    drop(inbox / "a.csv", "id,v\n2,b\n3,c\n")
    assert "a.csv: It has grown" in shop.run("fetch").error
    shop.publish(FETCH | {"mode": "upsert", "by": ["id"]})
    shop.run("fetch")
    assert shop.rows("orders") == [(1, "a"), (2, "b"), (3, "c")]


def test_replacing_keeps_the_newest_file_and_forgets_none(shop, inbox):
    shop.publish(FETCH | {"mode": "replace"})
    for at in (2, 3):
        drop(inbox / f"{at}.csv", f"id,v\n{at},x\n", at)
        shop.run("fetch")
    shop.run("fetch")
    assert (shop.rows("orders"), shop.dataset("orders").versions.count()) == ([(3, "x")], 3)


@pytest.mark.parametrize("mode", [{"mode": "replace"}, {"mode": "upsert", "by": ["id"]}])
def test_a_newer_file_may_bring_back_what_an_older_one_held(shop, inbox, mode):
    shop.publish(FETCH | mode)
    for at, value in enumerate("xyxx", 1):
        drop(inbox / "stock.csv", f"id,v\n1,{value}\n", at)
        shop.run("fetch")
    assert (shop.rows("orders"), shop.dataset("orders").versions.count()) == ([(1, "x")], 4)


def test_a_bad_file_can_be_passed_over_until_it_is_mended(shop, inbox):
    shop.publish(FETCH | {"bad_files": "skip"})
    drop(inbox / "a.csv", "id,w\n2,b\n")
    drop(inbox / "b.csv", "id,v\n3,c\n")
    assert shop.run("fetch").state == "succeeded"
    assert "a.csv was left out" in " ".join(writing.current_version(shop.dataset("orders")).report)
    assert "a.csv" in unread(shop.user).get().text
    drop(inbox / "a.csv", "id,v\n2,b\n")
    shop.run("fetch")
    assert shop.rows("orders") == [(1, "a"), (3, "c"), (2, "b")]


def test_it_reaches_only_a_folder_that_is_approved_now(shop, inbox):
    for change, message in (({"folder": "other"}, "no folder “other”"), ({"subfolder": ".."}, "leads out")):
        with pytest.raises(UserError, match=message):
            shop.publish(FETCH | change)
    shop.publish(FETCH)
    shop.project.readable_folders.clear()
    assert "no folder “inbox”" in shop.run("fetch").error


def test_it_is_made_in_a_form_and_the_jobs_that_read_its_table_depend_on_it(shop, inbox, browse):
    data = FETCH | {"name": "Fetch", "owner": "owner", "stamp": 0, "pattern": "*.csv", "quiet_seconds": 5}
    url, data = "/p/shop/folder-loads/new-load/", data | {"mode": "upsert", "by": "id", "bad_files": "stop"}
    assert '<option value="v">' in browse(shop.user).post(url, data).text
    assert browse(shop.user).post(url, data | {"publish": ""}).url == "/p/shop/folder-loads/fetch/"
    assert shop.publish(canvas()).dependencies.get().upstream == shop.job("fetch")


def test_a_run_counts_only_the_rows_that_its_files_changed(shop, inbox, browse):
    shop.publish(FETCH | {"mode": "upsert", "by": ["id"]})
    drop(inbox / "a.csv", "id,v\n1,x\n2,b\n")
    drop(inbox / "b.csv", "id,v\n3,c\n")
    run = shop.run("fetch")
    assert run.written.get().tally == [0, 1, 2]
    assert "<td>Incremental</td>" in browse(shop.user).get(run.get_absolute_url()).text

import pytest

from etl.folders import approval
from etl.folders.models import ApprovedFolder
from workbench.engine.errors import UserError

NEW = "/management/folders/new-folder/"


@pytest.fixture
def inbox(tmp_path):
    (path := tmp_path / "inbox").mkdir()
    return path


def test_only_an_administrator_approves_a_folder_and_only_for_what_they_tick(
    project, owner, administrator, browse, inbox
):
    data = {"name": "Inbox", "code": "inbox", "path": inbox, "readers": [project.pk]}
    assert browse(owner).post(NEW, data).status_code == 403
    assert browse(owner).get("/management/folders/").status_code == 403
    assert str(inbox) in browse(administrator).post(NEW, data, follow=True).text
    assert approval.path_in(approval.find_folder(project, "inbox", "read")) == inbox
    with pytest.raises(UserError, match="no folder “inbox” that shop may write"):
        approval.find_folder(project, "inbox", "write")
    assert browse(owner).post("/management/folders/inbox/withdraw/").status_code == 403
    browse(administrator).post("/management/folders/inbox/withdraw/")
    assert not approval.folders_for(project, "read")


def test_a_folder_must_exist_apart_from_tagloom(administrator, browse, inbox, settings):
    settings.HOME = inbox
    for path, words in (("in", "whole path"), (inbox / "no", "no folder here"), (inbox.parent, "own files")):
        assert words in browse(administrator).post(NEW, {"name": "A", "code": "a", "path": path}).text


def test_no_path_leads_out_of_the_folder(inbox, tmp_path):
    (inbox / "link").symlink_to(tmp_path)
    folder = ApprovedFolder(name="Inbox", path=str(inbox))
    for relative in ("..", "a/../../b", str(tmp_path), "link/a.csv"):
        with pytest.raises(UserError, match="leads out of"):
            approval.path_in(folder, relative)
    with pytest.raises(UserError, match="has become a link"):
        approval.path_in(ApprovedFolder(path=str(inbox / "link")))

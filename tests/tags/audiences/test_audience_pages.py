from datetime import date

import pytest
from django.core.management import call_command
from django.urls import reverse

from scheduling.attempts import Attempt
from scheduling.models import Run
from scheduling.submitting import gate
from tests.tags.support import BASE, CONSENT, EVERYONE, LIKES, apply, ids, when
from tests.workshop import DAY, audience, entity
from workbench.catalog import long_exports
from workbench.catalog.models import Export
from workbench.projects import access

PAGE, BEFORE = "/p/shop/audiences/buyers/", date(2024, 3, 9)
PLANS = {"kind": "lookup", "code": "plans", "name": "Plans", "type": "integer", "codes": {2: "Pair"}}


@pytest.fixture
def client(tagged, browse):
    """Its members are 1, 2 and 3 on the day before, and 2 and 3 on the day."""
    middling = audience(when=when("spend", "between", [1, 100]))
    apply(tagged, PLANS, BASE[2] | {"lookup": "plans"}, LIKES, middling)
    tagged.run(day=BEFORE)
    tagged.run("likes")
    assert (ids(tagged, day=BEFORE), ids(tagged)) == ([1, 2, 3], [2, 3])
    return browse(tagged.user)


def test_the_list_has_sizes_in_a_fixed_number_of_queries(
    tagged, client, browse, visitor, django_assert_max_num_queries
):
    def trend(client):
        return next(
            iter(client.get("/p/shop/audiences/").context["listing"].table.paginated_rows)
        ).record.trend

    assert (trend(client).size, trend(client).day, trend(client).change) == (2, DAY, "-1")
    assert trend(browse(visitor)) is None
    with django_assert_max_num_queries(40) as few:
        trend(client)
    allowed = len(few)
    for code in ("c", "d"):
        tagged.publish(audience(code=code))
        tagged.run(code)
    with django_assert_max_num_queries(allowed):
        assert "<strong>3</strong>" in client.get("/p/shop/audiences/").text


def test_the_page_tells_who_left_the_overlap_and_how_members_differ(tagged, client):
    apply(tagged, audience(code="big", when=when("top", "ge", 50)), audience(code="unrun"), EVERYONE)
    tagged.run("big")
    left = client.get(PAGE, {"view": "changes", "side": "left"}).context
    assert [(each.only_ours, each.only_theirs) for each in left["changes"]] == [(0, 1)]
    assert left["grid"].rows.values == [(1,)]
    (_, big), (_, unrun) = client.get(PAGE, {"view": "overlap"}).context["overlaps"]
    assert (big.both, big.only_ours, big.only_theirs, "has no result" in str(unrun)) == (1, 1, 1, True)

    def compared(tag):
        lines = client.get(PAGE, {"view": "compare", "tag": tag}).context["lines"]
        return {line.label: (str(line.members), str(line.everyone)) for line in lines}

    assert compared("orders_7")["Pair"] == ("50.0%", "20.0%")
    assert compared("orders_7")["0"] == ("0.0%", "40.0%")
    assert (compared("likes")["jam"], compared("likes")["No value"]) == (
        ("100.0%", "40.0%"),
        ("0.0%", "20.0%"),
    )
    missing = client.get(PAGE, {"date": "2024-03-11"}).text
    assert "has no result for 2024-03-11" in missing
    assert "members on" not in missing


def test_an_export_has_the_chosen_tags_by_code_or_by_name(tagged, client, tmp_path):
    sent = client.get(f"{PAGE}export/", {"with": ["orders_7", "likes"], "names": "on"})
    assert sent.getvalue().decode("utf-8-sig").split() == [
        "id,orders_7,likes",
        '2,Pair,"jam,',
        'tea"',
        "3,1,jam",
    ]
    call_command(
        "export",
        "shop.buyers",
        "--with",
        "orders_7",
        "--date",
        str(BEFORE),
        "-o",
        file := tmp_path / "a.csv",
        "--as",
        "owner",
    )
    assert file.read_text().split() == ["id,orders_7", "1,1", "2,2", "3,1"]
    refused = client.get(f"{PAGE}export/", {"with": "orders"}, follow=True)
    assert "orders is not a tag of the entity type customer" in refused.text


def test_the_held_out_are_exported_only_by_name(tagged, browse):
    tagged.load("customer\n" + "\n".join(map(str, range(40))), "listed")
    halves = [{"name": "a", "percent": 50}, {"name": "b", "percent": 50}]
    listed = [{"list": "listed", "field": "customer"}]
    tagged.publish(audience(include=listed, split={"holdout": 30, "groups": halves}))
    tagged.run("buyers")
    client, groups = browse(tagged.user), tagged.rows("buyers_groups")

    def exported(group):
        sent = client.get(f"{PAGE}export/", {"group": group, "with": "orders_7"}).getvalue().decode()
        return [(int(line.split(",")[0]), line.split(",")[1]) for line in sent.split()[1:]]

    assert exported("*") == [each for each in groups if each[1] != "holdout"]
    assert exported("holdout") == [each for each in groups if each[1] == "holdout"] != []
    shown = client.get(PAGE, {"view": "groups"}).context["groups"]
    assert sum(share.count for _, share in shown) == 40


def test_a_worker_writes_a_long_export_and_its_tags_are_asked_for_again(
    tagged, client, browse, visitor, monkeypatch
):
    monkeypatch.setitem(long_exports.QUICK_CELLS, "csv", 0)
    for code in ("buyers", "top"):
        access.grant(tagged.user, tagged.dataset(code), visitor, access.Action.READ)
    guest = browse(visitor)
    guest.get(f"{PAGE}export/", {"with": "top"})
    long_exports.work_on(str((export := Export.objects.get()).pk))
    assert export.path.read_text("utf-8-sig").split() == ["id,top", "2,40", "3,80"]
    access.revoke(tagged.user, tagged.dataset("top"), visitor, access.Action.READ)
    with pytest.raises(access.Forbidden):
        long_exports.snapshot_of(export)


def test_a_changed_rule_is_computed_once_the_log_has_published_it(tagged, client):
    proposal = tagged.submit(audience(when=when("spend", "gt", 90)))
    client.post(reverse("submission_step", args=["shop", proposal.pk, len(gate.STEPS) - 1]))
    assert f"Computing its members</a> for {DAY}" in client.get(PAGE).text
    Attempt.claim(Run.objects.get(state="queued").pk).execute()
    assert tagged.rows("buyers", DAY) == [(1,)]


@pytest.mark.parametrize(
    "change", [{"name": "Other"}, {"when": when("top", "gt", 9), "schedule": {"at": "03:00"}}]
)
def test_a_new_name_or_a_rule_with_its_own_schedule_starts_no_run(tagged, client, change):
    job = tagged.publish(audience(**{"when": when("spend", "between", [1, 100])} | change))
    job.kind.after_publishing(job, tagged.user)
    assert not Run.objects.filter(state="queued").exists()
    assert ("The rule has changed" in client.get(PAGE).text) == ("when" in change)


def test_a_withdrawn_result_says_why_it_could_not_be_replaced(tagged, client):
    apply(tagged, CONSENT, entity(suppress=when("consent", "eq", False)))
    assert "Computing its members" in client.get(PAGE).text
    Attempt.claim(Run.objects.get(state="queued").pk).execute()
    page = client.get(PAGE).text
    assert "It could not be computed" in page
    assert "shop.consent has no result" in page


def test_the_comparison_opens_on_a_tag_that_has_a_result(tagged, client):
    apply(tagged, CONSENT)
    page = client.get(PAGE, {"view": "compare"}).context
    assert page["tag"].reference not in ("consent", "spend")
    assert page["lines"]


def test_a_run_that_ends_while_the_page_is_made_is_still_watched(tagged, browse, monkeypatch):
    job = tagged.publish(audience())
    job.kind.after_publishing(job, tagged.user)

    def finish_meanwhile(*_):
        Attempt.claim(job.runs.get().pk).execute()
        return []

    monkeypatch.setattr("tags.audiences.views.rule_in_words", finish_meanwhile)
    assert "Computing its members" in browse(tagged.user).get(PAGE).text

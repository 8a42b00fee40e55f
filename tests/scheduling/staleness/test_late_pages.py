import pytest

from scheduling.models import Backfill, Run
from tests.scheduling.staleness.late import ROWS, build_layers, load, march, stale, work
from workbench.projects import access

LIST = "/p/shop/late-data/"
CHANGED = "Rows of shop.orders arrived or changed for 2024-03-09."


@pytest.fixture(autouse=True)
def late(shop):
    build_layers(shop)
    load(shop, [*ROWS[:2], *ROWS[3:], (1, 9, 1)])
    stale()


def run_fragment():
    return f"/p/shop/runs/{Run.objects.get(job__code='activity', business_date__day=10).pk}/staleness/"


def test_the_list_says_which_days_changed_or_were_removed_and_by_what(shop, browse):
    text = browse(shop.user).get(LIST).text
    for expected in (
        CHANGED,
        "All rows for 2024-03-03 were removed from shop.orders, so this is never repaired automatically.",
        "It was made from shop.spend for 2024-03-10, which is stale itself.",
        "Loaded orders.csv",
        "/p/shop/tags/spend/?date=2024-03-10",
    ):
        assert expected in text


def test_a_run_shows_the_version_and_days_that_it_read(shop, browse):
    text = browse(shop.user).get(run_fragment()).text
    assert all(expected in text for expected in ("Version 1", "2024-03-08 to 2024-03-10", CHANGED))


def test_the_days_are_shown_only_to_those_who_may_read_the_source(shop, visitor, browse):
    access.grant(shop.user, shop.dataset("spend"), visitor, access.Action.READ)
    for address in (LIST, run_fragment(), "/p/shop/data/spend/staleness/?date=2024-03-10"):
        text = browse(visitor).get(address).text
        assert "shop.orders, which has changed since" in text
        assert not [hidden for hidden in ("03-09", "03-03", "orders.csv", "/repair/") if hidden in text]


@pytest.mark.parametrize(
    ("page", "warning"),
    [
        ("offline-datasets/activity/", "activity/staleness/?date=2024-03-10"),
        ("tags/spend/", "spend/staleness/?date=2024-03-10"),
        ("data/report/", "report/staleness/"),
    ],
)
def test_a_stale_result_warns_on_its_page_until_it_is_repaired(shop, browse, page, warning):
    client, warning = browse(shop.user), f"/p/shop/data/{warning}"
    assert f'hx-get="{warning}"' in client.get(f"/p/shop/{page}").text
    assert "/repair/" in client.get(warning).text
    assert client.post(f"{LIST}repair/").url == Backfill.objects.get().get_absolute_url()
    assert "Being repaired" in client.get(warning).text
    work()
    assert client.get(warning).text == ""


def test_repairing_all_leaves_out_a_result_whose_days_were_removed(shop, browse):
    client = browse(shop.user)
    assert client.get(LIST).text.count("Days that this result covers were removed") == 1
    assert "Left out 1 result whose days were removed" in client.post(f"{LIST}repair/", follow=True).text
    work()
    assert (stale(), shop.rows("activity", march(4))) == ({("activity", 4)}, [(1, 30)])
    client.post("/p/shop/jobs/activity/repair/", {"date": "2024-03-04"})
    work()
    assert "No result is stale" in client.get(LIST).text


def test_one_result_is_repaired_and_another_dismissed(shop, browse):
    client = browse(shop.user)
    client.post("/p/shop/jobs/activity/repair/", {"date": "2024-03-04"})
    assert work() == [("activity", 4)]
    client.post("/p/shop/jobs/activity/dismiss-stale/", {"date": "2024-03-10"})
    assert stale() == set()
    again = client.post("/p/shop/jobs/activity/dismiss-stale/", {"date": "2024-03-10"}, follow=True)
    assert "is not stale" in again.text
    assert client.post("/p/shop/jobs/activity/repair/", {"date": "soon"}).status_code == 400


def test_the_grid_and_the_home_page_show_what_is_stale(shop, browse):
    client = browse(shop.user)
    grid = client.get("/p/shop/runs/?date=2024-03-10").text
    assert "for 2024-03-04: Succeeded, stale" in grid
    assert "Late data (3)" in grid
    assert "3 results are stale" in client.get("/p/shop/").text

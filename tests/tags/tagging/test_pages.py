import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from scheduling.attempts import Attempt
from scheduling.models import Run
from tests.tags.support import EVERYONE, LIKES, ORDERS, TIER, apply, made, result, when
from tests.workshop import DAY, canvas
from workbench.engine.errors import UserError

TAGS = "/p/shop/tags/"
HEADER = {"name": "Made", "code": "made", "owner": "owner", "stamp": 0}
SOURCE = {"source_project": "shop", "source": "orders", "entity_type": "customer", "entity_field": "customer"}


@pytest.fixture
def post(shop, browse):
    client = browse(shop.user)

    def post(page, action, values):
        header = HEADER | {"owner": shop.user.username}
        return client.post(f"{TAGS}{page}/", header | values | {"action": action})

    post.get = client.get
    return post


def layers(*pairs):
    values = {}
    for at, (value, test) in enumerate(pairs):
        values |= {f"r{at}-value": value, f"r{at}-when": json.dumps(test)}
    return values


def work():
    while run := Run.objects.filter(state="queued").order_by("pk").first():
        Attempt.claim(run.pk).execute()


def test_layers_are_counted_reordered_and_computed_on_publishing(tagged, post):
    values = layers(("big", when("top", "ge", "80")), ("seen", when("last", "gt", "${yyyy-MM-dd-3}")))
    preview = post("new-rules", "preview", values).context["preview"]
    assert [(each.count, each.unknown) for each in preview.shares] == [(2, 1), (1, 0), (1, 0)]
    assert (preview.day, preview.coverage.covered, preview.coverage.total, preview.nulls) == (DAY, 3, 4, 1)
    moved = post("new-rules", "up:r1", values).context["form"]
    assert [row.prefix for row in moved.parts] == ["r1", "r0"]
    assert post("new-rules", "publish", moved.initial).url == f"{TAGS}made/"
    assert "Computing" in post.get(f"{TAGS}made/").text
    work()
    assert tagged.rows("made", DAY) == [(1, "seen"), (2, "seen"), (3, "big")]
    assert "last is within the last 3 days" in post.get(f"{TAGS}made/").text


def test_a_population_is_offered_and_given_with_one_click(tagged, post):
    values = layers(("idle", when("orders_7", "eq", "0")))
    assert "Use every ID seen in orders" in post("new-rules", "preview", values).text
    assert post("new-rules", "publish", values).context["form"].lacks_population
    post("new-rules", "population", values)
    assert post("new-rules", "preview", values).context["preview"].coverage.share == "25.0%"


def test_bands_start_on_the_histogram_and_say_which_edge_is_wrong(tagged, post):
    values = post("new-bands", "tag", {"tag": "spend", "way": "edges"}).context["form"].initial
    shares = post("new-bands", "preview", values).context["preview"].shares
    assert [each.count for each in shares] == [1, 2, 1]
    wrong = post("new-bands", "publish", values | {"r2-edge": "5", "r2-value": "Top"}).context["form"]
    assert "Edges ascend" in wrong.parts[2].errors["edge"][0]
    dated = {"tag": "last", "way": "edges", "r0-value": "", "r1-value": "", "r1-edge": "2 days ago"}
    post("new-bands", "publish", dated)
    assert tagged.job("made").published.data["edges"] == ["${yyyy-MM-dd-2}"]


def test_opening_and_publishing_a_tag_changes_nothing_in_it(tagged, post):
    others = [
        made("bands", "cut", tag="spend", edges=[50, "99.50"], labels=["1", "2", "3"]),
        made("formula", "mean", formula="spend / orders_7", category="Value"),
        made("list", "known", source="people", entity=LIKES["entity"], value=True),
        LIKES | {"window": {"from": 5, "to": 1}},
    ]
    apply(tagged, *others)
    for code in ("spend", *(each["code"] for each in others)):
        before = tagged.job(code).published.data
        values = post.get(f"{TAGS}{code}/edit/").context["form"].initial
        assert post(f"{code}/edit", "preview", values).context["preview"].coverage.covered, code
        assert post(f"{code}/edit", "publish", values).status_code == 302
        after = tagged.job(code).published.data
        assert {key: after[key] for key in after.keys() - {"name", "owner"}} == {
            key: before[key] for key in before.keys() - {"name", "owner"}
        }


def test_rfm_is_previewed_and_computed_for_the_latest_day_with_data(shop, post):
    shop.load(ORDERS)
    values = SOURCE | {"date_field": "day", "amount": "amount", "bands": 2, "window": "all", "code": "rfm"}
    preview = post("new-rfm", "preview", values).context["preview"]
    assert post("new-rfm", "publish", values).url == f"{TAGS}rfm_segment/"
    work()
    page = post.get(f"{TAGS}rfm_segment/").context
    assert (str(page["version"].business_date), page["coverage"].covered) == ("2024-03-11", 5)
    assert sorted(page["chart"].bars) == sorted(preview.chart.bars)


def test_an_uploaded_list_names_the_ids_that_are_not_known(tagged, post):
    def upload(text):
        return post(
            "new-list",
            "upload",
            {"entity_type": "customer", "value": "yes", "file": SimpleUploadedFile("Fair.csv", text)},
        )

    assert "looks like an ID" in upload(b"1\n77\n").text
    values = upload(b"id\n1\n77\n").context["form"].initial
    assert "does not know 1 ID: “77”" in post("new-list", "preview", values).text
    post("new-list", "publish", values)
    work()
    assert "does not know 1 ID: “77”" in post.get(f"{TAGS}made/").text


def test_the_catalogue_counts_entities_and_shows_rows_only_to_readers(tagged, post, browse, visitor):
    apply(tagged, EVERYONE, LIKES | {"category": "Taste"})
    assert len(result(tagged, "likes")) == 6
    result(tagged, "likes", DAY.replace(day=8))
    assert post.get(f"{TAGS}likes/coverage/").context["coverage"].share == "80.0%"
    assert post.get(f"{TAGS}likes/trend/").context["trend"].series == {
        "tea": [2, 3],
        "jam": [2, 2],
        "mug": [0, 1],
    }
    listed = post.get(f"{TAGS}?category=Taste")
    assert [(tag.code, tag.as_of) for tag in listed.context["listing"].table.data] == [("likes", DAY)]
    assert str(DAY) not in browse(visitor).get(TAGS).text


def test_a_tag_in_use_is_not_retired_and_nothing_new_reads_a_retired_one(tagged, post):
    tagged.publish(TIER)
    assert "used by shop.tier" in post("spend/retire", "", {}).text
    assert post("top/retire", "", {}).status_code == 302
    for reader in (canvas(source="top"), {"kind": "sql", "code": "script", "sql": "SELECT * FROM top"}):
        with pytest.raises(UserError, match="The tag top is retired"):
            tagged.publish(reader)
    post("top/retire", "", {"restore": "1"})
    assert tagged.publish(canvas(source="top")).published


def test_an_entity_type_counts_whom_its_rule_suppresses(tagged, browse):
    client, url = browse(tagged.user), "/p/shop/entity-types/customer/"
    assert [len(each) for each in client.get(url).context["members"].values()] == [4, 1, 0]
    values = {"stamp": 0, "population": "people", "population_field": "customer"}
    values["suppress"] = json.dumps(when("top", "lt", "50"))
    census = client.post(f"{url}edit/", values | {"action": "count"}).context["census"]
    assert (census.matched, census.unknown, census.reachable) == (1, 2, 2)
    client.post(f"{url}edit/", values | {"action": "publish"})
    assert "top is less than 50" in client.get(url).text


def test_the_histogram_has_those_whose_sum_of_nothing_is_zero(tagged, post):
    def counts(way):
        found = post("new-bands", "tag", {"tag": "spend", "way": way}).context["form"].histogram
        return dict(zip(found.stops, found.counts, strict=False))

    assert counts("edges") == {0: 1, 80: 2, 150: 1}
    apply(tagged, EVERYONE)
    assert (counts("edges")[0], counts("quantiles")[0]) == (2, 1)


def test_bands_are_charted_from_the_lowest_up(tagged, post):
    apply(tagged, made("bands", tag="spend", edges=[50], labels=["little", "much"]))
    tagged.run("made")
    assert post.get(f"{TAGS}made/").context["chart"].bars == [("little", 1), ("much", 3)]


def test_with_no_population_those_whom_an_opt_out_list_lacks_are_not_called_suppressed(tagged, browse):
    values = {"stamp": 0, "action": "count", "suppress": json.dumps({"field": "last", "op": "not_empty"})}
    page = browse(tagged.user).post("/p/shop/entity-types/customer/edit/", values).text
    assert "4 meet the rule. Everyone else can be in audiences." in " ".join(page.split())
    assert "<progress" not in page

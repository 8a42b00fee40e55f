import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tags.audiences import services
from tests.tags.support import CONSENT, EVERYONE, TIER, apply, ids, when
from tests.workshop import DAY, activity, audience, definition, entity
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.limits import Limits

NEW, EDIT = "/p/shop/audiences/new-audience/", "/p/shop/audiences/buyers/edit/"
BASICS = {"name": "Buyers", "code": "buyers", "owner": "owner", "stamp": 0, "entity": "customer"}


@pytest.fixture
def post(tagged, browse):
    client = browse(tagged.user, htmx=True)

    def post(action, condition=None, to=NEW, **values):
        return client.post(
            to, BASICS | {"action": action, "when": json.dumps(condition) if condition else ""} | values
        )

    return post


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text)).split())


def notes(page):
    found = json.loads(html.unescape(re.search(r'data-notes="([^"]*)"', page.text)[1]))
    return {tuple(each["place"]): each["text"] for each in found}


def test_the_count_puts_each_effect_at_its_condition_and_tells_what_is_taken_away(tagged, post):
    apply(tagged, CONSENT, EVERYONE | {"suppress": when("consent", "eq", False)})
    tagged.run("consent")
    tagged.load("customer\n4\n77\n", "listed")
    both = {"all": [when("top", "ge", "50"), when("spend", "lt", "500")]}
    page = post("count", both, include=["list:listed:customer"])
    assert f"2 members on {DAY} of 5 in range Including listed: customer adds 1" in words(page)
    assert "Suppression (consent is equal to false) removes 1, 1 of them for having no value" in words(page)
    assert notes(page)["all", 0] == "Matches 2 · removes 1 · leaves out 1 of them for having no value"
    closer = words(post("closer_look", both, include=["list:listed:customer"]))
    assert "listed: customer has 1 unknown ID: 77." in closer
    assert closer.endswith("1 100 150 4 NULL 0")
    assert notes(post("count", when("top", "ge", "lots")))[()].startswith("“lots”")


def test_the_date_is_the_latest_with_data_and_a_missing_result_is_no_empty_audience(tagged, post):
    tagged.publish(TIER)
    assert "shop.tier has no result" in words(post("count", when("tier", "eq", "vip")))
    tagged.publish(activity(metrics=[each | {"window": 7} for each in tagged.job().shown.data["metrics"]]))
    tagged.run(day=(later := DAY.replace(year=2025)))
    assert f"3 members on {DAY}" in words(post("count", when("spend", "gt", "0")))
    assert f"0 members on {later}" in words(post("count", when("spend", "gt", "0"), business_date=later))


def test_a_required_population_is_given_with_one_click(tagged, post):
    idle = when("orders_7", "eq", "0")
    assert "Use every ID seen in orders" in words(post("count", idle))
    assert "{kind" not in post("publish", idle).text
    assert "now has a population" in words(post("population", idle))
    assert "1 member on" in words(post("count", idle))


def test_what_is_built_is_published_and_opens_as_it_was(tagged, post, browse):
    tagged.load("customer\n3\n", "listed")
    split = {"holdout": "12.5", "group_name": ["a", "b"], "group_percent": ["50", "40"]}
    values = {"exclude": ["list:listed:customer"], "hold_back_enabled": True, "hold_back_grow": 30, **split}
    assert "add up to 90" in words(post("publish", when("spend", "gt", "0"), **values))
    values["group_percent"] = ["50", "50"]
    assert post("publish", when("spend", "gt", "0"), **values)["HX-Redirect"] == "/p/shop/audiences/buyers/"
    job = tagged.job("buyers")
    assert job.published.data["exclude"] == [{"list": "listed", "field": "customer"}]
    client = browse(tagged.user)
    opened = client.get(EDIT).context["form"].values
    assert {key: opened[key] for key in values} == values
    assert "Not saved" in words(post("save", when("spend", "gt", "1"), EDIT, stamp=job.stamp + 5))
    assert "Computing its members" in client.get(job.get_absolute_url()).text
    assert job.runs.get().business_date == DAY


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("name,Customer ID\nAda,2\n", "list:picked_list:Customer ID"),
        ("customer_visits,customer_id\n7,2\n", "list:picked_list:customer_id"),
        ("1\n2\n", "looks like an ID"),
        ("id\n002\n", "are whole numbers"),
    ],
)
def test_a_list_is_uploaded_in_the_builder_unless_an_id_would_be_lost(tagged, browse, text, answer):
    file = SimpleUploadedFile("picked.csv", text.encode())
    page = browse(tagged.user).post(
        "/p/shop/audiences/new-list/?entity=customer&into=include", {"file": file}
    )
    assert answer in page.text
    assert tagged.project.datasets.filter(code="picked_list").exists() == answer.startswith("list:")


def test_what_keeps_entities_out_is_read_whole_or_refused(tagged):
    def allow(shop, code, user, field):
        limits = Limits.of(condition=parse_condition(when(field, "eq", 1)))
        access.grant(shop.user, shop.dataset(code), user, access.Action.READ, limits)

    legal = tagged.elsewhere(tagged.user, "legal")
    legal.load("customer\n1\n2\n", "opted_out")
    careful = audience(exclude=[{"list": "legal.opted_out", "field": "customer"}])
    tagged.publish(careful)
    assert ids(tagged) == [3]
    allow(legal, "opted_out", tagged.project.service_account, "customer")
    assert tagged.run("buyers").state == "failed"
    with pytest.raises(UserError, match=r"only some rows of legal\.opted_out"):
        tagged.publish(careful | {"name": "Again"})


@pytest.mark.parametrize(
    ("limited", "condition"),
    [("consent", when("spend", "gt", 0)), ("top", {"all": [when("spend", "gt", 0), when("top", "empty")]})],
)
def test_a_tag_whose_hidden_rows_would_let_entities_in_is_refused(tagged, visitor, limited, condition):
    apply(tagged, CONSENT, entity(suppress=when("consent", "not_empty")))
    tagged.run("consent")
    for code in ("spend", "top", "consent"):
        limits = Limits.of(condition=parse_condition(when("id", "eq", 1)) if code == limited else None)
        access.grant(tagged.user, tagged.dataset(code), visitor, access.Action.READ, limits)
    with pytest.raises(UserError, match=f"only some rows of {limited}"):
        services.evaluate(visitor, tagged.project, definition(audience(when=condition))).count()


def test_a_population_that_needs_the_log_is_submitted_without_leaving_the_builder(tagged, post, browse):
    apply(tagged, TIER)
    tagged.run("tier")
    address = post("population", when("orders_7", "eq", "0"))["HX-Redirect"]
    assert address.startswith(f"{NEW}?submission=")
    assert "data-log=" in browse(tagged.user).get(address).text

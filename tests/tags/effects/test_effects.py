import json
import re

import pytest
from django.core.management import call_command

from scheduling.environments import twins
from scheduling.publishing import Publication
from scheduling.submitting import reviews
from tags.effects import tasks
from tags.effects.measuring import measure
from tags.effects.models import LongEffect
from tests.scheduling.submitting.support import text_of
from tests.tags.support import CONSENT, CUSTOMER, EVERYONE, LIKES, METRICS, ORDERS, TIER, apply, when
from tests.workshop import DAY, Workshop, activity, audience, definition, tag
from workbench.catalog.models import Dataset
from workbench.engine.budget import Budget

WIDER = activity(metrics=[METRICS[0] | {"window": 60}, *METRICS[1:]])


def effect(shop, *changes):
    answer, _ = measure(shop.user, shop.project, list(map(definition, changes)), Budget())
    return {line["code"]: line for line in answer["audiences"] + answer["tags"]}


def moves(line):
    return [line[key] for key in ("before", "after", "gained", "lost", "changed")]


def load_effect(client, page):
    return client.post(re.search(r'hx-post="([^"]*/effects/[^"]*)"', page.text)[1])


@pytest.fixture
def buying(tagged):
    apply(tagged, TIER, audience())
    return tagged


def test_a_wider_window_moves_the_tags_and_audiences_below_it_and_late_data_does_not(buying):
    buying.load(ORDERS + "9,2024-03-10,500,tea\n")
    found = effect(buying, WIDER)
    assert (moves(found["buyers"]), found["buyers"]["examples"]) == ([4, 5, 1, 0, 0], {"gained": ["4"]})
    assert moves(found["spend"]) == [4, 5, 1, 0, 0]
    assert [code for code, line in found.items() if not line["differs"]] == [
        "orders_7",
        "top",
        "last",
        "tier",
    ]


def test_a_sum_that_becomes_a_maximum_is_no_longer_zero_over_no_rows(tagged):
    apply(tagged, EVERYONE, audience(when=when("spend", "lt", 90)))
    found = effect(tagged, activity(metrics=[METRICS[0] | {"function": "max"}, *METRICS[1:]]))
    assert found["buyers"]["examples"] == {"lost": ["4", "5"]}
    assert (moves(found["spend"]), "NULL" in found["spend"]["note"]) == ([3, 3, 0, 0, 2], True)


def test_a_tag_may_change_its_type_or_have_several_values(tagged):
    apply(tagged, LIKES)
    tagged.run("likes")
    assert effect(tagged, LIKES | {"top": 1})["likes"]["examples"] == {"changed": ["1", "2"]}
    halved = {"kind": "tag", "code": "spend", "method": "formula", "formula": "top / 1"}
    assert effect(tagged, halved)["spend"]["examples"] == {"changed": ["1", "2"]}


def test_a_dataset_by_sql_or_by_mapping_has_its_effect_too(tagged):
    sql = "SELECT customer, sum(amount) AS paid FROM orders WHERE amount > {} GROUP BY 1"
    query = {"kind": "dataset", "code": "paying", "method": "sql", "entity": CUSTOMER, "sql": sql.format(0)}
    mapped = {"kind": "dataset", "code": "known", "method": "mapping", "entity": CUSTOMER, "source": "people"}
    tags = [
        tag(code="paid", dataset="paying", metric="paid"),
        tag(code="ok", dataset="known", metric="consent"),
    ]
    apply(tagged, query, mapped, *tags)
    tagged.run("paying")
    found = effect(tagged, query | {"sql": sql.format(30)}, mapped | {"filter": when("customer", "gt", 1)})
    assert found["paid"]["examples"] == {"lost": ["4"], "changed": ["1"]}
    assert found["ok"]["examples"] == {"lost": ["1"]}


def test_a_suppression_rule_reaches_audiences_and_those_that_include_them(buying):
    apply(buying, CONSENT, {"kind": "audience", "code": "wider", "include": [{"audience": "buyers"}]})
    buying.run("consent")
    found = effect(buying, {"kind": "entity", "code": "customer", "suppress": when("consent", "eq", False)})
    assert {code: line["examples"] for code, line in found.items()} == {
        key: {"lost": ["2", "3"]} for key in ("buyers", "wider")
    }


def test_only_a_change_of_logic_opens_the_log_which_then_loads_the_effect(buying, browse):
    described = [METRICS[0] | {"description": "Money"}, *METRICS[1:]]
    for same in (activity(metrics=described, name="Other"), audience(schedule={"at": "03:00"})):
        assert isinstance(buying.submit(same), Publication)
    client = browse(buying.user)
    shown = text_of(load_effect(client, client.get(buying.submit(WIDER).log_url)))
    assert "On the business date 2024-03-10" in shown
    assert "buyers 3 4 1 0 Would join: 4" in shown


def test_past_the_previews_limit_a_worker_measures_it(buying, browse, settings):
    client, settings.PREVIEW_SECONDS = browse(buying.user), 1e-9
    assert "goes to a worker" in load_effect(client, client.get(buying.submit(WIDER).log_url)).text
    tasks.measure_effect((errand := LongEffect.objects.get()).pk)
    assert "buyers 3 4 1 0" in text_of(client.get(errand.get_absolute_url()))


def test_a_reviewer_sees_only_what_they_may_read(buying, browse, teammate, visitor, outsider):
    review = reviews.ask(buying.submit(WIDER), [""])
    Dataset.objects.filter(code="tier").update(restricted=True)
    page = browse(teammate).get(review.get_absolute_url())
    theirs, visitors = (text_of(load_effect(browse(user), page)) for user in (teammate, visitor))
    assert ("buyers 3 4" in theirs, "tier" in theirs, "may not read" in theirs) == (True, False, True)
    assert visitors == "It reaches tags or audiences that you may not read, which are not shown."
    assert load_effect(browse(outsider), page).status_code == 404


def test_a_release_is_measured_on_production(buying, browse):
    twins.add_development(buying.user, buying.project, with_rows=False)
    buying.project.refresh_from_db()
    Workshop(buying.project.development, buying.user, buying.folder).publish(WIDER)
    client = browse(buying.user)
    assert "buyers 3 4 1 0" in text_of(load_effect(client, client.get("/p/shop_dev/releases/")))


def test_apply_with_check_prints_it(buying, tmp_path, capsys, administrator):
    (path := tmp_path / "shop.yaml").write_text(json.dumps({"project": "shop", "objects": [WIDER]}))
    call_command("apply", path, "--check")
    assert "buyers: from 3 to 4 members; 1 join, 0 leave" in capsys.readouterr().err


def test_the_effect_is_of_the_date_that_the_live_count_shows_and_not_of_an_empty_night(tagged):
    recent = activity(metrics=[each | {"window": 7} for each in METRICS])
    apply(tagged, recent, audience())
    assert tagged.run(day=DAY.replace(month=6)).written.get().rows == 0
    assert moves(effect(tagged, WIDER)["buyers"])[:2] == [3, 4]

import json
from datetime import timedelta

import pytest
from django.core.management import call_command

from scheduling.attempts import Attempt
from scheduling.reasons import reasons
from tags.audiences.definition import HoldBack
from tags.serving import hold_back, tasks
from tests.scheduling.nights import Nights, march
from tests.tags.support import CONSENT, ORDERS, apply, when
from tests.workshop import DAY, audience, canvas, entity
from workbench.catalog import writing
from workbench.projects import inbox

MEMBERS = "audiences/buyers/members"
WATCHED = audience(hold_back={"min_size": 3}, split={"groups": [{"name": "a", "percent": 100}]})
WIDER = {"kind": "audience", "code": "wider", "include": [{"audience": "buyers"}]}
NO_CONSENT = entity(suppress=when("consent", "eq", False))
ONE_LEFT = "\n".join(ORDERS.splitlines()[:4])


@pytest.fixture
def watched(tagged):
    apply(tagged, WATCHED, WIDER, CONSENT)
    for code in ("consent", "buyers", "wider"):
        tagged.run(code)
    return tagged


def collapse(shop, day):
    shop.load(ONE_LEFT)
    shop.run(day=day)
    return shop.run("buyers", day).written.get(dataset__code="buyers")


def test_by_default_an_audience_of_a_thousand_is_held_if_it_halves_or_doubles():
    cases = {(1000, 500): True, (1000, 501): False, (1000, 2000): True, (1000, 1999): False, (999, 0): False}
    assert {sizes: HoldBack().stops(*sizes) for sizes in cases} == cases


def test_a_collapse_reaches_nothing_until_its_owner_confirms_it(
    watched, call, browse, teammate, time_machine, settings, mailoutbox
):
    watched.publish(canvas(source="buyers_groups"))
    (nights := Nights(time_machine)).move_to("12T09:00")
    held, ask = collapse(watched, day := march(11)), call()
    served = ask(MEMBERS)[1]
    assert (served["ids"], served["held_back"]["business_date"]) == (["1", "2", "3"], "2024-03-11")
    assert ask(MEMBERS, business_date=day)[0] == 409
    assert "held back" in watched.run("clean", day).error
    waiting = watched.job("wider").runs.create(
        revision=watched.job("wider").published, business_date=day, trigger="data", state="queued"
    )
    Attempt.claim(waiting.pk).execute()
    waiting.refresh_from_db()
    assert "shop.buyers has shrunk past its limit" in reasons(watched.user, waiting)[0].text

    settings.EMAIL_HOST, watched.user.email = "localhost", "owner@example.com"
    watched.user.save()
    tasks.mail_owner(watched.job("buyers").pk, (told := inbox.unread(watched.user).get()).text)
    assert "until you confirm it" in mailoutbox[0].body
    page = browse(watched.user).get(told.url).text
    assert "It has 1 member, where the last released one" in page
    assert "From 3 members up, a result that shrinks by 50%" in page
    assert browse(teammate).post(f"{told.url}confirm/", {"version": held.pk}).status_code == 403
    browse(watched.user).post(f"{told.url}confirm/", {"version": held.pk})
    assert (ask(MEMBERS)[1]["ids"], ask(MEMBERS)[1]["held_back"]) == (["1"], None)
    nights.at("12T09:01")
    waiting.refresh_from_db()
    assert (waiting.state, watched.run("clean", day).state) == ("succeeded", "succeeded")


def test_a_held_result_is_no_measure_and_no_restore_releases_it(watched, call):
    first = collapse(watched, DAY)
    assert collapse(watched, DAY).held
    assert writing.restore(watched.user, first).held
    with pytest.raises(ValueError, match="replaced meanwhile"):
        hold_back.confirm(watched.user, watched.job("buyers"), first.pk)
    assert call()(MEMBERS)[1]["total"] == 3
    assert not collapse(watched, DAY - timedelta(1)).held


def test_a_new_suppression_rule_holds_at_once(watched, call, tmp_path, administrator):
    watched.publish(canvas(source="buyers"))
    cursor, begun = (
        (ask := call())(MEMBERS, limit=1)[1]["next_cursor"],
        Attempt.claim(watched.queue("buyers").pk),
    )
    apply(watched, NO_CONSENT)
    begun.execute()
    assert [ask(MEMBERS)[0], ask(f"{MEMBERS}/2")[0], ask(MEMBERS, cursor=cursor)[0]] == [503, 503, 410]
    assert "withdrawn" in watched.run("clean").error
    with pytest.raises(Exception, match="withdrawn"):
        call_command("export", "shop.buyers", "-o", tmp_path / "out.csv")
    for code in ("buyers", "wider"):
        Attempt.claim(watched.job(code).runs.get(state="queued").pk).execute()
    assert ask(MEMBERS)[1]["ids"] == ask("audiences/wider/members")[1]["ids"] == ["1"]
    assert ask("audiences/buyers/changes", since=DAY)[1]["left"] == ["2", "3"]


def test_apply_recomputes_in_the_foreground_and_releases_no_collapse(watched, tmp_path, administrator):
    collapse(watched, DAY)
    (path := tmp_path / "shop.yaml").write_text(json.dumps({"project": "shop", "objects": [NO_CONSENT]}))
    call_command("apply", path)
    latest = writing.current_version(watched.dataset("buyers"), DAY)
    assert (bool(latest.held), latest.withdrawn) == (True, "")

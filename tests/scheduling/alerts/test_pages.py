import os
import time

import pytest
from django.urls import reverse

from scheduling.alerts import pulses, urls
from scheduling.alerts.models import Notice, Webhook
from scheduling.alerts.webhooks import webhook_choices
from workbench.projects import services

# The method, the route's arguments, and the answers to an ordinary user and to an administrator.
ROUTES = {
    "alerts": ("get", [], 200, 200),
    "alert_read": ("post", [1], 302, 302),
    "alerts_read": ("post", [1], 302, 302),
    "deliveries": ("get", [], 403, 200),
    "webhook_new": ("post", [], 403, 200),
    "webhooks": ("get", [], 403, 200),
    "webhook": ("get", ["pager"], 403, 200),
    "webhook_test": ("post", ["pager"], 403, 302),
    "webhook_secret": ("post", ["pager"], 403, 200),
    "webhook_delete": ("post", ["pager"], 403, 302),
}


def test_each_route_answers_as_its_rule_says(webhook, client, browse, owner, administrator):
    assert {route.name for route in urls.urlpatterns} == set(ROUTES)
    for name, (method, arguments, *expected) in ROUTES.items():
        clients = (client, browse(owner), browse(administrator))
        anonymous, *others = (getattr(each, method)(reverse(name, args=arguments)) for each in clients)
        assert anonymous.url.startswith("/sign-in/"), name
        assert [answer.status_code for answer in others] == expected, name


def test_a_secret_is_shown_once(browse, administrator, project, receiver):
    client = browse(administrator)
    form = {"name": "<b>Chat</b>", "code": "chat", "address": receiver.url, "projects": [project.pk]}
    created = client.post(reverse("webhook_new"), form)
    first = Webhook.objects.get().secret
    assert (first in created.text, "no-store" in created["Cache-Control"]) == (True, True)
    assert webhook_choices(project) == [("chat", "<b>Chat</b>")]
    assert "already" in client.post(reverse("webhook_new"), form).text
    renewed = client.post(reverse("webhook_secret", args=["chat"]))
    second = Webhook.objects.get().secret
    assert (second != first, second in renewed.text) == (True, True)
    client.post(reverse("webhook_test", args=["chat"]))
    pages = [reverse(name, args=["chat"]) for name in ("webhook", "webhook_secret", "webhook_delete")]
    for page in (*pages, reverse("webhooks"), reverse("deliveries"), trail := "/p/shop/audit/"):
        text = client.get(page).text
        assert ("chat" in text.lower(), second in text, "<b>" in text) == (True, False, False), page
    assert "team=data" not in client.get(trail).text


@pytest.mark.parametrize(
    "address",
    [
        "ftp://hooks.test/",
        "hooks.test",
        "http://",
        "http://a:b@hooks.test/",
        "http://hooks.test:x/",
        "http://hooks.test/a b",
    ],
)
def test_an_address_that_is_not_plain_http_is_refused(browse, administrator, address):
    page = browse(administrator).post(reverse("webhook_new"), {"name": "A", "code": "a", "address": address})
    assert (list(page.context["form"].errors), Webhook.objects.count()) == (["address"], 0)


def test_the_list_shows_what_its_reader_may_see_now(night, browse, owner, visitor, project):
    night.run(night.job("nightly", alerts={"notify": ["visitor"]}), "failed", error="<b>987654</b>")
    night.watch()
    assert "&lt;b&gt;987654" in browse(owner).get("/alerts/").text
    text = browse(visitor).get("/alerts/?q=nightly+2024-03-10").text
    assert ("shop.nightly" in text, "987654" in text) == (True, False)
    services.set_role(owner, project, visitor, None)
    assert "nightly" not in browse(visitor).get("/alerts/").text
    assert "Nothing matches" in browse(visitor).get("/alerts/?q=nightly").text


def test_the_bell_counts_ones_own_unread_alerts(night, browse, owner, teammate):
    for code in "abc":
        night.run(night.job(code), "failed")
    night.watch()
    first, second, _ = Notice.objects.order_by("pk")
    for who, route, notice, left in [
        (teammate, "alerts_read", second, 3),
        (owner, "alert_read", second, 2),
        (owner, "alerts_read", second, 1),
        (owner, "alert_read", first, 1),
    ]:
        browse(who).post(reverse(route, args=[notice.pk]))
        assert f"Alerts, {left} unread" in browse(owner).get("/projects/").text


@pytest.mark.parametrize(
    ("stopped", "words"),
    [
        (["beat"], "(beat) is silent"),
        (["worker"], "The workers are silent"),
        (["beat", "worker"], "tagloom serve"),
    ],
)
def test_every_page_warns_of_silence_but_not_while_starting(browse, owner, project, settings, stopped, words):
    client, settings.PULSES_EXPECTED_AT, settings.SILENCE_SECONDS = browse(owner), time.time() + 3600, 3600
    assert "silent" not in client.get("/p/shop/").text
    settings.PULSES_EXPECTED_AT = 0
    pulses.give("beat")
    pulses.give("worker")
    assert "silent" not in client.get("/p/shop/").text
    for source in stopped:
        os.utime(settings.PULSE_ROOT / source, (0, 0))
    assert all(words in client.get(page).text for page in ("/p/shop/", "/projects/"))

from datetime import timedelta

import pytest
from django.utils import timezone

from scheduling.alerts import deliveries, webhooks
from scheduling.alerts.models import Delivery
from tests.scheduling.alerts.receivers import verified, web_server
from workbench.projects import services

MARKER = "987654"


def deliver_all():
    for delivery in Delivery.objects.order_by("pk"):
        deliveries.deliver(delivery.pk)


@pytest.fixture
def call(night, webhook):
    night.run(night.job("a", alerts={"webhooks": ["pager"]}), "failed", error=MARKER)
    night.watch()
    return Delivery.objects.get()


@pytest.fixture
def woken(monkeypatch):
    woken = []
    monkeypatch.setattr(deliveries, "wake", lambda task, pk, time_limit: woken.append(pk))
    return woken


def test_mail_gives_the_cause_only_to_those_who_may_read_the_log(night, mailbox, visitor, settings):
    settings.SITE_URL, visitor.email = "https://tagloom.test", "visitor@example.test"
    visitor.save()
    job = night.job("a", alerts={"notify": ["visitor"]})
    run = night.run(job, "failed", error=f"{MARKER} 顾客\r\nBcc: other@example.test")
    night.watch()
    deliver_all()
    deliver_all()
    assert [(mail["To"], MARKER in mail.get_content(), mail["Bcc"]) for mail in mailbox.mails] == [
        ("owner@example.test", True, None),
        ("visitor@example.test", False, None),
    ]
    assert mailbox.mails[0]["Subject"] == "[Tagloom] shop.a for 2024-03-10 failed"
    assert f"https://tagloom.test{run.get_absolute_url()}" in mailbox.mails[0].get_content()


def test_no_mail_goes_to_someone_who_has_left_or_if_the_job_wants_none(
    night, mailbox, visitor, project, owner
):
    visitor.email = "visitor@example.test"
    visitor.save()
    night.run(night.job("a", alerts={"notify": ["visitor"]}), "failed")
    night.run(night.job("b", alerts={"email": False}), "failed")
    night.watch()
    services.set_role(owner, project, visitor, None)
    deliver_all()
    assert [mail["To"] for mail in mailbox.mails] == ["owner@example.test"]


def test_mail_that_is_refused_is_tried_again(night, mailbox):
    night.run(night.job("a"), "failed")
    night.watch()
    mailbox.answer = "451 Later"
    deliver_all()
    assert Delivery.objects.values_list("state", "error").get() == (
        "pending",
        "The mail server answered 451.",
    )
    mailbox.answer = "250 OK"
    Delivery.objects.update(due_at=timezone.now())
    deliver_all()
    assert (len(mailbox.mails), Delivery.objects.get().state) == (1, "sent")


def test_a_webhook_is_called_once_signed_and_without_the_cause(call, webhook, receiver):
    deliver_all()
    deliver_all()
    [received] = receiver.calls
    content = verified(received, webhook.secret)
    assert (received[0], content["event"], content["job"]) == ("/hook?team=data", "failed", "a")
    assert MARKER.encode() not in received[2]


@pytest.mark.parametrize("status", [302, 307, 500])
def test_a_refused_call_waits_longer_each_time_and_then_fails(call, webhook, receiver, status):
    receiver.status, waits = status, []
    for _ in range(deliveries.ATTEMPTS):
        Delivery.objects.update(due_at=(now := timezone.now()))
        deliver_all()
        deliver_all()
        waits.append(Delivery.objects.get().due_at - now)
    assert [path for path, *_ in receiver.calls] == ["/hook?team=data"] * deliveries.ATTEMPTS
    assert {verified(each, webhook.secret)["id"] for each in receiver.calls} == {str(call.key)}
    assert waits[-2] > waits[0] + timedelta(hours=1)
    assert (Delivery.objects.get().state, str(status) in Delivery.objects.get().error) == ("failed", True)


def test_a_receiver_that_is_gone_is_reported_without_its_address(webhook, administrator):
    with web_server() as gone:
        webhook.address = gone.url
    webhook.save()
    webhooks.send_test(administrator, webhook)
    deliver_all()
    assert Delivery.objects.values_list("state", "error").get() == (
        "failed",
        "The receiver did not answer properly (Connection refused).",
    )


def test_a_webhook_that_was_withdrawn_is_not_called(call, webhook, receiver):
    webhook.projects.clear()
    deliver_all()
    assert (receiver.calls, Delivery.objects.get().state) == ([], "failed")


def test_a_lost_message_and_a_dead_worker_lose_no_delivery(woken, call, night):
    deliveries.wake_workers(night.at(0.001))
    assert woken == [call.pk]
    deliveries.wake_workers(night.at(1))
    assert woken == [call.pk] * 2
    Delivery.objects.update(state="sending", attempts=1)
    deliveries.wake_workers(night.at(2))
    deliveries.wake_workers(night.at(3))
    assert woken == [call.pk] * 3


def test_deliveries_never_take_every_worker(woken, webhook, administrator):
    for _ in range(5):
        webhooks.send_test(administrator, webhook)
    assert len(woken) == deliveries.AT_ONCE
    deliveries.deliver(woken[0])
    assert len(set(woken)) == deliveries.AT_ONCE + 1

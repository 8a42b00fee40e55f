from datetime import UTC, datetime, timedelta

import pytest

from scheduling.alerts import watching, webhooks
from scheduling.alerts.models import Webhook
from scheduling.models import Run
from tests.scheduling.alerts.receivers import mail_server, web_server
from tests.workshop import activity


class Night:
    """Jobs and runs in chosen states, and a clock that counts hours from their planned time."""

    START = datetime(2024, 3, 11, 2, tzinfo=UTC)

    def __init__(self, shop):
        self.shop = shop

    def at(self, hours):
        return self.START + timedelta(hours=hours)

    def job(self, code, *upstream, **changes):
        depends = [{"job": job} for job in upstream]
        return self.shop.publish(activity(code=code, schedule={"at": "02:00"}, depends=depends, **changes))

    def run(self, job, state="waiting", hours=0, made=None, **changes):
        at = self.at(hours)
        values = {"trigger": "schedule", "business_date": at.date() - timedelta(1), "planned_at": at}
        values |= {"finished_at": None if state in Run.OPEN else at} | changes
        run = Run.objects.create(job=job, revision=job.published, state=state, **values)
        self.change(run, created_at=at if made is None else self.at(made))
        return run

    def change(self, run, **changes):
        Run.objects.filter(pk=run.pk).update(**changes)

    def watch(self, hours=0):
        watching.watch(self.at(hours))


@pytest.fixture(autouse=True)
def pulse_root(settings, tmp_path):
    settings.PULSE_ROOT = tmp_path / "pulses"


@pytest.fixture
def night(shop, monkeypatch):
    monkeypatch.setattr(watching, "SECONDS_AT_ONCE", 3600)
    shop.load()
    return Night(shop)


@pytest.fixture
def mailbox(settings, owner):
    owner.email = "owner@example.test"
    owner.save()
    with mail_server() as mailbox:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mailbox.port
        yield mailbox


@pytest.fixture
def receiver():
    with web_server() as server:
        yield server


@pytest.fixture
def webhook(administrator, project, receiver):
    webhook = Webhook()
    webhooks.save(
        administrator, webhook, code="pager", name="Pager", address=receiver.url, projects=[project]
    )
    return webhook

from datetime import UTC, datetime

import pytest
import time_machine
from django.utils import timezone

from scheduling.tasks import tick
from tests.workshop import activity

NOON = datetime(2024, 3, 10, 12, tzinfo=UTC)


@pytest.fixture
def clock():
    with time_machine.travel(NOON, tick=False) as clock:
        yield clock


@pytest.fixture
def schedule(clock, shop):
    """Publishes a job that runs daily, after the jobs named."""
    shop.load()

    def schedule(code, *above, at="02:00", where=shop, **settings):
        depends = [{"job": job} if isinstance(job, str) else job for job in above]
        return where.publish(activity(code=code, schedule={"at": at, **settings}, depends=depends))

    return schedule


@pytest.fixture
def night(clock):
    """Lets the scheduler see a time on 11 March, when 10 March is run."""

    def night(hour=6):
        clock.move_to(timezone.now().replace(day=11, hour=hour))
        tick()

    return night


@pytest.fixture
def see(browse, owner):
    def see(path, user=owner):
        page = browse(user).get(f"/p/shop/{path}")
        assert page.status_code == 200
        return page

    return see

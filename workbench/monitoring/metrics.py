"""Figures for Prometheus. No label holds anything that a user wrote."""

import shutil
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from scheduling.alerts import pulses
from scheduling.models import Job, Run
from workbench.celery import broker_fault
from workbench.monitoring.health import readiness


class Installation(Collector):
    """Read at each scrape, so that every web process gives the same."""

    def collect(self) -> Iterator[Gauge]:
        up = readiness() | {"broker": not broker_fault(retries=0)}
        up |= {"beat": pulses.is_heard("beat"), "worker": pulses.is_heard("worker")}
        yield _labelled("tagloom_up", "Whether this part answers.", "part", up)
        if up["home"]:
            free = shutil.disk_usage(settings.DATA_ROOT).free
            yield Gauge("tagloom_disk_free_bytes", "Room left for data.", free)
        if up["database"]:
            yield from _runs()


def _runs() -> Iterator[Gauge]:
    now, ends = timezone.now(), [state for state in Run.State if state not in Run.OPEN]
    yield _by_state("tagloom_runs_open", "Runs that have not ended.", Run.objects.all(), list(Run.OPEN))
    recent = Run.objects.filter(finished_at__gte=now - timedelta(hours=1))
    yield _by_state("tagloom_runs_ended_last_hour", "Runs that ended in the last hour.", recent, ends)
    sent = Run.objects.filter(state=Run.State.QUEUED).aggregate(at=Min("sent_at"))["at"] or now
    waited = (now - sent).total_seconds()
    yield Gauge("tagloom_pickup_delay_seconds", "The longest that a sent run has awaited a worker.", waited)
    due = Job.objects.filter(next_run_at__lt=now).aggregate(at=Min("next_run_at"))["at"] or now
    behind = (now - due).total_seconds()
    yield Gauge("tagloom_schedule_delay_seconds", "How far beat is behind the schedules.", behind)


def _by_state(name: str, meaning: str, runs: QuerySet[Run], states: list[Run.State]) -> Gauge:
    counts = dict(runs.filter(state__in=states).values_list("state").annotate(Count("pk")))
    return _labelled(name, meaning, "state", {state.value: counts.get(state, 0) for state in states})


def _labelled(name: str, meaning: str, label: str, values: dict) -> Gauge:
    gauge = Gauge(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


registry = CollectorRegistry()
registry.register(Installation())
ProcessCollector(registry=registry)
requests = Histogram(
    "tagloom_request_seconds",
    "The time that this process took to begin an answer.",
    ["status"],
    buckets=(0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2.5, 5, 15),
    registry=registry,
)

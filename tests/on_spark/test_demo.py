"""The demo project, built once in the worker and once on Spark."""

from datetime import UTC, datetime, timedelta

from django.db import transaction

from scheduling.compute import managing
from scheduling.models import Run
from tests.workshop import Workshop
from workbench.catalog import reading
from workbench.catalog.models import Version
from workbench.demo import project as demo
from workbench.engine.execution import rows
from workbench.projects.models import Project


def built(user):
    """Every version's rows in their order, every run's end, and the engines. It is then taken back."""
    with transaction.atomic():
        demo.ensure_demo(user, print)
        project = Project.objects.get(code=demo.CODE)
        Workshop(project, user, None).run("big_orders_daily", project.yesterday())
        versions = {
            (each.dataset.code, each.business_date, each.number): (
                each.fields,
                each.report,
                rows(reading.read_version(user, each.dataset, each.pk).relation.plan),
            )
            for each in Version.objects.all()
        }
        # Its query has no ORDER BY.
        versions["big_orders", None, 2][-1].sort()
        ends = sorted(Run.objects.values_list("job__code", "business_date", "node", "state", "error"))
        engines = set(Run.objects.filter(attempt__gt=0).values_list("engine", flat=True))
        transaction.set_rollback(True)
    return versions, ends, engines


def test_the_demo_gives_the_same_results(administrator, source, watched, monkeypatch, time_machine):
    # So that no midnight parts the two. In the past, gRPC's deadlines would all be over.
    time_machine.move_to(datetime.now(UTC).replace(hour=12) + timedelta(1))
    versions, ends, engines = built(administrator)
    assert (engines, {error for *_, error in ends}) == ({"pandas"}, {""})

    def create_bound(user, code, create=demo.create_project):
        managing.bind(user, source, project := create(user, code))
        return project

    monkeypatch.setattr(demo, "create_project", create_bound)
    on_spark, ends_on_spark, engines = built(administrator)
    assert (engines, ends_on_spark) == ({"spark"}, ends)
    assert on_spark.keys() == versions.keys()
    assert [key for key in versions if on_spark[key] != versions[key]] == []
    filled = {code for (code, *_), (*_, found) in versions.items() if found}
    assert filled >= {
        "daily_sales",
        "customer_activity",
        "tier",
        "cooling_off",
        "order_history",
        "big_orders",
    }
    # The most that comes to the worker is the list of days that have orders.
    assert max(watched) <= 120

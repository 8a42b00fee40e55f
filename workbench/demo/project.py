"""Builds the demo through the same services as any user."""

import tempfile
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction

from scheduling import backfills, definition_files
from scheduling.foreground import work_through
from scheduling.models import Backfill
from workbench.catalog import datasets
from workbench.catalog.erasing import marks
from workbench.catalog.loading import Load
from workbench.catalog.orders import LoadOrder
from workbench.demo.shop import write_orders
from workbench.projects.models import Project, User
from workbench.projects.services import create_project
from workbench.ui.budgets import work_budget

CODE = "demo"
RUN_DAYS = 5
COMMENTS = {
    "customer_id": "Empty for guests",
    "quantity": "Negative for a return",
    "amount": "The line's total",
    "plan": "The customer's membership plan",
}


def ensure_demo(user: User, say: Callable[[str], None]) -> None:
    """Leaves a project called demo as it is: people may have built on it."""
    if Project.objects.filter(code=CODE).exists():
        return
    say("Making the demo shop…")
    # One transaction, so that an interrupted start leaves no half-made demo.
    with transaction.atomic():
        project = create_project(user, CODE)
        _load_orders(user, project)
        definitions = Path(__file__).with_name("definitions.yaml").read_bytes()
        definition_files.apply(user, definitions)
        # The notes need the lookup table, and the outputs then inherit them.
        _annotate(user, project)
        definition_files.apply(user, definitions)
    first, last = project.yesterday() - timedelta(RUN_DAYS - 1), project.yesterday()
    for code in ("sales_reports", "nightly_orders", "customer_activity"):
        steps = backfills.plan(user, project.jobs.get(code=code), first, last, downstream=True)
        work_through(backfills.start(user, steps, Backfill.Purpose.BACKFILL, foreground=True).runs.all())


def _load_orders(user: User, project: Project) -> None:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_ROOT) as folder:
        write_orders(path := Path(folder, "orders.csv"), project.yesterday())
        Load(
            user, CODE, path, path.name, LoadOrder(code="orders", name="Orders", mode="new"), work_budget()
        ).run()


def _annotate(user: User, project: Project) -> None:
    orders = project.datasets.get(code="orders")
    for field in orders.fields:
        lookup = project.lookup_tables.get(code="plans") if field.name == "plan" else None
        datasets.annotate(user, orders, field, datasets.Note(COMMENTS.get(field.name, ""), lookup=lookup))
        if field.name == "customer_id":
            marks.mark(user, orders, field, "customer")

from datetime import timedelta

import django_tables2 as tables
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from scheduling.models import Run
from workbench.projects.pages import Request
from workbench.ui.lists import Listing, TimeColumn, listing
from workbench.ui.templatetags.components import duration

ONE_LINE = {"td": {"class": "text-nowrap"}}


class RunTable(tables.Table):
    id = tables.Column(pgettext_lazy("noun", "Run"), linkify=True)
    job = tables.Column(
        accessor="job__name", verbose_name=_("Job"), linkify=lambda record: record.job.get_absolute_url()
    )
    business_date = tables.DateColumn(verbose_name=_("Business date"))
    state = tables.TemplateColumn(verbose_name=_("State"), template_name="scheduling/_run_state.html")
    trigger = tables.Column(verbose_name=_("Trigger"))
    requested_by = tables.Column(_("Started by"), empty_values=(), order_by="requested_by__username")
    created_at = TimeColumn(verbose_name=_("When"))
    duration = tables.Column(_("Took"), orderable=False)

    def render_trigger(self, record: Run) -> str:
        return record.backfill.get_purpose_display() if record.backfill else record.get_trigger_display()

    def render_requested_by(self, record: Run) -> str:
        return str(record.requested_by or ("Tagloom" if record.backfill else "—"))

    def render_duration(self, value: timedelta) -> str:
        return duration(value)


def run_listing(request: Request, found: QuerySet[Run]) -> Listing:
    search = ["job__name", "job__code", "state", "note", "trigger", "backfill__purpose", "business_date"]
    return listing(request, RunTable, found, search)

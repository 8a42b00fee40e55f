import django_tables2 as tables
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from scheduling.alerts import notices, wording
from scheduling.alerts.models import Notice
from workbench.projects.pages import Request
from workbench.ui.lists import listing


class NoticeTable(tables.Table):
    alert = tables.Column(verbose_name=_("Alert"), orderable=False)
    when = tables.Column(_("When"), accessor="alert__created_at")
    email = tables.Column(verbose_name=_("Email"), empty_values=(), orderable=False)
    read = tables.TemplateColumn(
        template_name="alerts/_read.html", verbose_name=pgettext_lazy("notice", "Read")
    )

    def render_alert(self, record: Notice) -> str:
        story = wording.story_of(record)
        context = {"notice": record, "story": story, "cause": wording.cause_of(record, story)}
        return render_to_string("alerts/_story.html", context)

    def render_when(self, record: Notice) -> str:
        return render_to_string("alerts/_when.html", {"at": record.alert.created_at})

    def render_email(self, record: Notice) -> str:
        delivery = record.alert.deliveries.filter(user=record.user).first()
        return render_to_string("alerts/_delivery.html", {"record": delivery})


def alert_list(request: Request) -> HttpResponse:
    found = listing(request, NoticeTable, notices.of(request.user), search=["words", "alert__kind"])
    context = {"listing": found, "newest_unread": notices.unread(request.user).order_by("pk").last()}
    return render(request, "alerts/list.html", context)


@require_POST
def mark_read(request: Request, notice_id: int) -> HttpResponse:
    notices.mark_read(request.user, notice_id, notice_id)
    return HttpResponseClientRefresh() if request.htmx else redirect("alerts")


@require_POST
def mark_all_read(request: Request, notice_id: int) -> HttpResponse:
    notices.mark_read(request.user, 0, notice_id)
    return redirect("alerts")

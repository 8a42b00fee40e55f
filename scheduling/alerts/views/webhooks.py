import django_tables2 as tables
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from scheduling.alerts import webhooks
from scheduling.alerts.forms import WebhookForm
from scheduling.alerts.models import Delivery, Webhook
from workbench.projects import access
from workbench.projects.pages import Request
from workbench.ui.htmx import go_to
from workbench.ui.lists import CountColumn, NameColumn, listing

RECENT = 8


class WebhookTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    projects = tables.ManyToManyColumn(verbose_name=_("Projects that may use it"))


class DeliveryTable(tables.Table):
    due_at = tables.TemplateColumn('{% include "alerts/_when.html" with at=value %}', verbose_name=_("When"))
    to = tables.Column(verbose_name=pgettext_lazy("receiver", "To"), empty_values=(), orderable=False)
    alert = tables.Column(verbose_name=_("Alert"), default=_("A test"), orderable=False)
    attempts = CountColumn(verbose_name=_("Attempts"))
    state = tables.TemplateColumn(verbose_name=_("State"), template_name="alerts/_delivery.html")

    def render_to(self, record: Delivery) -> str:
        return (
            gettext("Webhook {webhook}").format(webhook=record.webhook)
            if record.webhook
            else gettext("Email to {user}").format(user=record.user)
        )


def _open(request: Request, code: str) -> Webhook:
    access.require_administrator(request.user)
    return get_object_or_404(Webhook, code=code)


def _with_secret(request: Request, template: str, webhook: Webhook) -> HttpResponse:
    response = render(request, template, {"webhook": webhook})
    add_never_cache_headers(response)
    return response


def webhook_list(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    found = listing(request, WebhookTable, Webhook.objects.prefetch_related("projects"), ["name", "code"])
    return render(request, "alerts/webhooks.html", {"listing": found})


def webhook_new(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    form = WebhookForm(request.POST or None)
    if form.is_valid():
        with form.catching():
            webhooks.save(request.user, webhook := Webhook(), **form.cleaned_data)
            return _with_secret(request, "alerts/created.html", webhook)
    return render(request, "alerts/webhook.html", {"form": form})


def webhook_page(request: Request, code: str) -> HttpResponse:
    webhook = _open(request, code)
    form = WebhookForm(request.POST or None, initial=vars(webhook) | {"projects": webhook.projects.all()})
    form.fields["code"].disabled = True
    if form.is_valid():
        with form.catching():
            webhooks.save(request.user, webhook, **form.cleaned_data)
            messages.success(request, gettext("The webhook is saved."))
            return redirect(webhook)
    recent = list(webhook.deliveries.select_related("alert__run__job__project").order_by("-pk")[:RECENT])
    under_way = any(each.state in (Delivery.State.PENDING, Delivery.State.SENDING) for each in recent)
    context = {"form": form, "webhook": webhook, "recent": recent, "under_way": under_way}
    return render(request, "alerts/webhook.html", context)


@require_POST
def send_test(request: Request, code: str) -> HttpResponse:
    webhooks.send_test(request.user, webhook := _open(request, code))
    return redirect(webhook)


def renew_secret(request: Request, code: str) -> HttpResponse:
    webhook = _open(request, code)
    if request.method != "POST":
        return render(request, "alerts/_renew.html", {"webhook": webhook})
    webhooks.renew_secret(request.user, webhook)
    return _with_secret(request, "alerts/_renewed.html", webhook)


def delete(request: Request, code: str) -> HttpResponse:
    webhook = _open(request, code)
    if request.method != "POST":
        return render(
            request, "alerts/_delete.html", {"webhook": webhook, "jobs": webhooks.users_of(webhook)}
        )
    webhooks.delete(request.user, webhook)
    return go_to(request, "webhooks")


def delivery_list(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    deliveries = Delivery.objects.select_related("webhook", "user", "alert__run__job__project").order_by(
        "-pk"
    )
    search = ["state", "webhook__name", "user__username", "alert__job__code"]
    context = {
        "listing": listing(request, DeliveryTable, deliveries, search),
        "has_mail": settings.EMAIL_HOST,
    }
    return render(request, "alerts/deliveries.html", context)

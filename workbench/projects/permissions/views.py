from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.db import transaction
from django.db.models import Case, When
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import AccessRequest, Role
from workbench.projects.pages import Request
from workbench.projects.permissions import requests, terms
from workbench.projects.permissions.forms import DecisionForm, RequestForm, WantForm
from workbench.projects.permissions.wants import Want, request_url, wants_in
from workbench.ui.htmx import go_to
from workbench.ui.lists import PAGE_SIZE, Listing, TimeColumn, listing
from workbench.ui.words import Words, term

WAITING = AccessRequest.State.WAITING


def _cell(name: str, title: Words, **options: Any) -> tables.TemplateColumn:
    return tables.TemplateColumn(verbose_name=title, template_name=f"permissions/_{name}.html", **options)


class HeldTable(tables.Table):
    name = tables.Column(_("Object"))
    noun = tables.Column(_("Type"))
    holder = tables.Column(_("Account"))
    action = _cell("limits", _("Permission"))
    until = _cell("until", _("Until"), orderable=False)
    change = _cell("give_up", _("Change"), orderable=False)


class RequestTable(tables.Table):
    name = _cell("asked", pgettext_lazy("noun", "Request"))
    requester = tables.Column(pgettext_lazy("requester", "By"), order_by="requester__username")
    reason = tables.Column(verbose_name=_("Reason"), orderable=False)
    created_at = TimeColumn(verbose_name=_("Asked"))
    state = _cell("state", _("State"))


def page(request: Request, template: str, found: Listing) -> HttpResponse:
    waiting = requests.decidable_by(request.user).filter(state=WAITING).count()
    to_decide = (
        gettext("To Decide ({waiting:,})").format(waiting=waiting) if waiting else gettext("To Decide")
    )
    return render(request, f"permissions/{template}.html", {"listing": found, "to_decide": to_decide})


def held(request: Request) -> HttpResponse:
    user = request.user
    grants = [(each, terms.describe(each)) for each in access.grants_held(requests.accounts_of(user))]
    if request.method == "POST":
        for each in (each for each, told in grants if told["key"] == request.POST.get("give_up")):
            access.give_up(user, each)
            messages.success(
                request,
                gettext("{user} no longer has the grant to {action} {asset}.").format(
                    user=each.user, action=term(each.action), asset=each.asset
                ),
            )
        return redirect("my_permissions")
    own = {user.pk, *access.projects_of(user, Role.ADMIN).values_list("service_account", flat=True)}
    lines = [
        told
        | {"name": str(each.asset), "noun": term(each.asset._meta.verbose_name).capitalize()}
        | {"holder": str(each.user), "may_give_up": each.user.pk in own}
        | {"renewal": each.expires_at and request_url([_again(each)])}
        for each, told in grants
    ]
    query = request.GET.get("q", "").strip()
    table = HeldTable([each for each in lines if query.lower() in f"{each['name']} {each['holder']}".lower()])
    tables.RequestConfig(request, paginate={"per_page": PAGE_SIZE}).configure(table)
    return page(request, "held", Listing(table, query, is_empty=not lines))


def _again(held: access.Grant) -> Want:
    return Want(held.asset, held.action, [held.user], sorted(held.limits.columns or ()))


def mine(request: Request) -> HttpResponse:
    found = listing(request, RequestTable, requests.made_by(request.user), ["name", "reason", "state"])
    found.table.columns.hide("requester")
    return page(request, "mine", found)


def to_decide(request: Request) -> HttpResponse:
    asked = requests.decidable_by(request.user).order_by(Case(When(state=WAITING, then=0), default=1), "-pk")
    search = ["name", "reason", "state", "requester__username"]
    return page(request, "to_decide", listing(request, RequestTable, asked, search))


def ask(request: Request) -> HttpResponse:
    user, data = request.user, request.POST or None
    wants = wants_in(request.GET.get("wants", ""))
    parts = [WantForm(data, user, want, f"want{at}") for at, want in enumerate(wants)]
    if not parts:
        raise Http404
    form = RequestForm(data, auto_id="request_%s")
    if all([each.is_valid() for each in (form, *parts)]):  # noqa: C419 - each is to have its errors
        with form.catching(), transaction.atomic():
            if not (chosen := [part for part in parts if part.chosen().accounts]):
                raise UserError(gettext("Choose at least one account to ask for."))
            for part in chosen:
                requests.ask(user, part.chosen(), **form.cleaned_data)
            return render(request, "permissions/_sent.html", {"parts": chosen})
    return render(request, "permissions/_request.html", {"form": form, "parts": parts})


def decide(request: Request, pk: int) -> HttpResponse:
    asked = get_object_or_404(requests.decidable_by(request.user), pk=pk)
    assert asked.target
    form = DecisionForm(request.POST or None, asked, asked.target)
    rejects = "reject" in request.POST
    if rejects:
        form.fields = {"answer": form.fields["answer"]}
    if form.is_valid():
        data = form.cleaned_data
        with form.catching():
            if rejects:
                requests.reject(request.user, asked, data["answer"])
            else:
                requests.approve(request.user, asked, form.limits(), data["until"], data["answer"])
            messages.success(
                request,
                (
                    gettext("The request for {asked} is rejected.")
                    if rejects
                    else gettext("The request for {asked} is approved.")
                ).format(asked=asked),
            )
            return go_to(request, "permissions_to_decide")
    if rejects:
        form.fields = DecisionForm(None, asked, asked.target).fields
    held = (access.grant_to(each, asked.target, Action(asked.action)) for each in asked.accounts.all())
    context = {"form": form, "asked": asked, "held": [terms.describe(each) for each in held if each]}
    return render(request, "permissions/_decide.html", context)


@require_POST
def withdraw(request: Request, pk: int) -> HttpResponse:
    try:
        requests.withdraw(request.user, get_object_or_404(requests.made_by(request.user), pk=pk))
    except UserError as error:
        messages.error(request, str(error))
    return redirect("my_requests")

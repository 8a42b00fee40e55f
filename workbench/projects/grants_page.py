"""The Grants tab, which datasets, jobs and global parameters share."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Grantable
from workbench.projects.pages import Request
from workbench.projects.permissions import terms
from workbench.projects.permissions.forms import GrantForm
from workbench.ui.words import term


def grants_page(request: Request, asset: Grantable, template: str, context: dict[str, Any]) -> HttpResponse:
    held = access.grants_on(asset)
    if request.POST:
        access.require(request.user, Action.OWN, asset)
    if "revoke" in request.POST:
        for each in held:
            if request.POST["revoke"] == f"{each.user.pk}:{each.action}":
                access.revoke(request.user, asset, each.user, each.action)
                messages.success(
                    request,
                    gettext("{user} no longer has the grant to {action}.").format(
                        user=each.user, action=term(each.action)
                    ),
                )
        return redirect(request.path if access.can(request.user, Action.VIEW, asset) else "start")
    form = GrantForm(request.POST or None, asset=asset, actor=request.user)
    if form.is_valid():
        with form.catching():
            _grant(request, asset, form)
            return redirect(request.path)
    return render(request, template, {**context, "form": form, "grants": list(map(terms.describe, held))})


def _grant(request: Request, asset: Grantable, form: GrantForm) -> None:
    user, action, limits = form.cleaned_data["user"], Action(form.cleaned_data["action"]), form.limits()
    access.grant(request.user, asset, user, action, limits, terms.end_of(form.cleaned_data["until"], asset))
    if not limits.is_whole and access.can(user, action, asset):
        messages.warning(
            request,
            gettext("{user} reads all of it in any case. A grant only adds to their role.").format(user=user),
        )
    else:
        said = (
            gettext("{user} may now {action} {name}.")
            if limits.is_whole
            else gettext("{user} may now {action} part of {name}.")
        )
        messages.success(
            request, said.format(user=user, action=term(action), name=getattr(asset, "name", asset))
        )

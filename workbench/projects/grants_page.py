"""The Grants tab, which datasets and jobs share."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from workbench.projects import access
from workbench.projects.forms import GrantForm
from workbench.projects.models import Asset
from workbench.projects.pages import Request


def grants_page(request: Request, asset: Asset, template: str, context: dict[str, Any]) -> HttpResponse:
    held = access.grants_on(asset)
    if "revoke" in request.POST:
        access.require(request.user, access.Action.OWN, asset)
        for user, action in held:
            if request.POST["revoke"] == f"{user.pk}:{action}":
                access.revoke(request.user, asset, user, action)
                messages.success(request, f"{user} no longer has the grant to {action}.")
        return redirect(request.path if access.can(request.user, access.Action.VIEW, asset) else "start")
    form = GrantForm(request.POST or None, asset=asset, actor=request.user)
    if form.is_valid():
        user, action = form.cleaned_data["user"], access.Action(form.cleaned_data["action"])
        access.grant(request.user, asset, user, action)
        messages.success(request, f"{user} may now {action} {asset.name}.")
        return redirect(request.path)
    return render(request, template, {**context, "form": form, "grants": held})

"""Single sign-on. No form leads to the provider, since the pages' `form-action` forbids that."""

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET

from workbench.engine.errors import UserError
from workbench.projects.pages import Request
from workbench.signin import identities
from workbench.signin.forms import OwnPasswordForm
from workbench.signin.views import BACKEND
from workbench.ui.htmx import go_to

CONNECTING = "oidc_connecting"


def _require_provider() -> None:
    if not settings.OIDC_ISSUER:
        raise Http404


def _refusal(request: Request, error: UserError) -> HttpResponse:
    return render(request, "registration/refused.html", {"problem": error}, status=403)


@login_not_required
@never_cache
@require_GET
def start(request: Request) -> HttpResponse:
    _require_provider()
    from workbench.signin import provider  # Only sites that have one import its libraries.

    try:
        return provider.depart(request)
    except UserError as error:
        return _refusal(request, error)


@sensitive_post_parameters()
def connect(request: Request) -> HttpResponse:
    """It asks for the password, so that a borrowed session cannot become a lasting way in."""
    _require_provider()
    form = OwnPasswordForm(request.POST or None, request)
    if form.is_valid():
        request.session[CONNECTING] = request.user.pk
        return go_to(request, reverse("oidc_start"))
    return render(request, "registration/_connect.html", {"form": form, "provider": settings.OIDC_NAME})


@login_not_required
@never_cache
@require_GET
def callback(request: Request) -> HttpResponse:
    _require_provider()
    from workbench.signin import provider

    connecting = request.session.pop(CONNECTING, None)
    try:
        claims = provider.claims_from(request)
        if connecting and connecting == request.user.pk:
            identities.connect(request.user, claims)
            said = _("You can now sign in with %(provider)s.")
            messages.success(request, said % {"provider": settings.OIDC_NAME})
            return redirect("password")
        user = identities.account_for(claims)
    except UserError as error:
        return _refusal(request, error)
    onward = request.session.pop("oidc_login_next", None)
    auth.login(request, user, BACKEND)
    return HttpResponseRedirect(onward or reverse("start"))

"""Signing in with a password, and getting one."""

from typing import Any

from axes.utils import reset as end_lockout
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from workbench.catalog.waking import wake
from workbench.engine.errors import UserError
from workbench.projects import audit
from workbench.projects.pages import Request
from workbench.signin import invitations, mailing, resets
from workbench.signin.forms import AccountForm, ForgottenForm, NewPasswordForm, OtherPasswordForm
from workbench.signin.models import Identity

BACKEND = "django.contrib.auth.backends.ModelBackend"


def _provider() -> dict[str, str]:
    return {"provider": settings.OIDC_NAME if settings.OIDC_ISSUER else ""}


class SignInView(auth.LoginView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | _provider()


class PasswordView(SuccessMessageMixin, auth.PasswordChangeView):
    template_name = "registration/password.html"
    success_url = reverse_lazy("start")
    success_message = gettext_lazy("Your password is changed.")
    form_class = OtherPasswordForm

    def form_valid(self, form: Any) -> HttpResponse:
        audit.record(form.user, None, "Changed their password")
        return super().form_valid(form)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        issuer = settings.OIDC_ISSUER.rstrip("/")
        own = Identity.objects.filter(user_id=self.request.user.pk or 0, issuer__in=[issuer, f"{issuer}/"])
        return super().get_context_data(**context) | _provider() | {"is_connected": own.exists()}


class WelcomeView(auth.PasswordResetConfirmView):
    template_name = "registration/welcome.html"
    form_class = NewPasswordForm
    success_url = "/"
    post_reset_login = True
    post_reset_login_backend = BACKEND

    def get_user(self, uidb64: str) -> Any:
        user: Any = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        audit.record(form.user, None, "Chose a password with a one-time link")
        end_lockout(username=form.user.username)
        return super().form_valid(form)


class ResetView(WelcomeView):
    template_name = "registration/reset.html"
    token_generator = resets.Tokens()


@login_not_required
def forgotten(request: Request) -> HttpResponse:
    form = ForgottenForm(request.POST or None)
    if is_asked := mailing.is_set_up() and form.is_valid():
        # A worker looks the address up, so that neither the answer nor its time tells who has an account.
        wake("workbench.signin.tasks.mail_reset_link", form.cleaned_data["email"], request.LANGUAGE_CODE)
    context = {"form": form, "has_mail": mailing.is_set_up(), "is_asked": is_asked}
    return render(request, "registration/forgotten.html", context)


@login_not_required
@never_cache
@sensitive_post_parameters()
def invitation(request: Request, token: str) -> HttpResponse:
    if not (found := invitations.find(token)):
        return render(request, "registration/invitation.html", status=404)
    form = AccountForm(request.POST or None, initial={"username": found.email.partition("@")[0].lower()})
    if form.is_valid():
        try:
            login(request, invitations.accept(found, form.save(commit=False)), BACKEND)
            return redirect("start")
        except UserError as error:
            form.add_error(None, str(error))
    return render(request, "registration/invitation.html", {"invitation": found, "form": form} | _provider())

from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.utils.translation import gettext_lazy as _

from workbench.projects.models import User
from workbench.projects.pages import Request
from workbench.ui.forms import Form


class ForgottenForm(Form):
    email = forms.EmailField(
        label=_("Email"),
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}),
    )


class _BlamesFirstPassword:
    """Django says that a password is weak under its confirmation."""

    def validate_password_for_user(self, user: User, password_field_name: str = "password2") -> None:
        super().validate_password_for_user(user, password_field_name.replace("2", "1"))  # type: ignore[misc]


class NewPasswordForm(_BlamesFirstPassword, SetPasswordForm):
    pass


class OtherPasswordForm(_BlamesFirstPassword, PasswordChangeForm):
    pass


class AccountForm(_BlamesFirstPassword, UserCreationForm):
    use_required_attribute = False

    class Meta:
        model = User
        fields = ["username", "first_name", "last_name"]


class OwnPasswordForm(Form):
    password = forms.CharField(
        label=_("Your Tagloom password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any, request: Request) -> None:
        super().__init__(data, auto_id="own_%s")
        self.request = request

    def clean_password(self) -> str:
        """A wrong one counts as a failed sign-in."""
        password = self.cleaned_data["password"]
        if not authenticate(self.request, username=self.request.user.username, password=password):
            raise forms.ValidationError(_("That is not your password."))
        return password

from datetime import timedelta
from functools import reduce
from operator import and_
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from workbench.engine.errors import Invalid
from workbench.engine.names import DESCRIPTION_LENGTH
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import AccessRequest, Asset, Grantable, User
from workbench.projects.permissions import requests, terms
from workbench.projects.permissions.wants import Want
from workbench.ui.cells import Heading
from workbench.ui.conditions import ConditionField, condition_json
from workbench.ui.forms import DateInput, Form, Picker, TextArea
from workbench.ui.words import term

ACTION_HELP = {
    "view": _("View: see its definition"),
    "read": _("Read: see and download its rows"),
    "write": _("Write: change it"),
    "own": _("Own: everything, and grant it to others"),
}
USUAL_TERM = timedelta(days=365)


class ColumnsField(forms.MultipleChoiceField):
    def __init__(self) -> None:
        widget = forms.SelectMultiple({"data-picker": True, "data-placeholder": _("All fields")})
        super().__init__(label=_("Fields"), required=False, widget=widget)


def _columns(asset: Grantable) -> list[tuple[str, str]]:
    return [(field.name, field.name) for field in asset.grantable_fields]


class TermsForm(Form):
    columns = ColumnsField()
    rows = ConditionField(
        label=pgettext_lazy("limit", "Rows"),
        help_text=_("With no condition, all rows. It may test any field."),
    )
    until = forms.DateField(
        label=_("Until"), required=False, widget=DateInput, help_text=_("Empty for no end.")
    )

    def __init__(self, data: Any, asset: Grantable, limitable: bool, **options: Any) -> None:
        super().__init__(data, **options)
        self.asset = asset
        if not (limitable and isinstance(asset, Asset) and asset.grantable_fields):
            del self.fields["columns"], self.fields["rows"]
            return
        self.offer("columns", _columns(asset))
        rows = self.fields["rows"]
        assert isinstance(rows, ConditionField)
        rows.offer([Heading(f.name, f.type) for f in asset.grantable_fields], asset.url("dataset_values"))

    def limits(self) -> Limits:
        """Raises `Invalid`."""
        condition = self.cleaned_data.get("rows")
        try:
            terms.check_condition(condition, self.asset)
        except Invalid as invalid:
            raise Invalid(finding.under("rows") for finding in invalid.findings) from None
        return Limits.of(self.cleaned_data.get("columns") or None, condition)


class GrantForm(TermsForm):
    user = forms.ModelChoiceField(User.objects.none(), label=_("Who"), widget=Picker, empty_label="")
    action = forms.ChoiceField(label=_("Permission"))

    def __init__(self, data: Any, asset: Grantable, actor: User) -> None:
        super().__init__(data, asset, True, initial={"action": asset.actions[:2][-1]})
        served = access.projects_of(actor).filter(production=None)
        if asset.granted_in:
            served = served.exclude(pk=asset.granted_in.pk)
        holders = [held.user.pk for held in access.grants_on(asset)]
        everyone = User.objects.filter(
            Q(pk__in=access.people()) | Q(served_project__in=served) | Q(pk__in=holders)
        )
        self.offer_objects("user", everyone.order_by("is_service", "username"))
        helps = (
            ACTION_HELP if isinstance(asset, Asset) else {"read": gettext("Read: see its value, and use it")}
        )
        self.offer("action", [(action, helps[action]) for action in asset.actions])

    def limits(self) -> Limits:
        return super().limits() if self.cleaned_data["action"] == Action.READ else WHOLE


class DecisionForm(TermsForm):
    answer = forms.CharField(
        label=pgettext_lazy("decision", "Comment"),
        max_length=DESCRIPTION_LENGTH,
        required=False,
        widget=TextArea,
        help_text=_("To reject it, say why."),
    )

    def __init__(self, data: Any, asked: AccessRequest, asset: Grantable) -> None:
        # A row limit that an account has is not lifted by an approval in which nobody has removed it.
        held = (access.grant_to(account, asset, Action.READ) for account in asked.accounts.all())
        rows = reduce(and_, (each.limits for each in held if each), WHOLE).condition
        initial = {"columns": asked.columns, "until": asked.until, "rows": condition_json(rows)}
        super().__init__(data, asset, asked.action == Action.READ, initial=initial, auto_id="decision_%s")
        if "columns" in self.fields and asked.columns:
            # Were all that they asked for gone from the table, an empty choice would mean every field.
            self.fields["columns"].required = True
            self.fields["columns"].widget.attrs["data-placeholder"] = gettext("Choose…")


class WantForm(Form):
    accounts = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label=_("For"),
        required=False,
        widget=forms.SelectMultiple(
            {"data-picker": True, "data-placeholder": _("Nobody: leave this one out")}
        ),
    )
    columns = ColumnsField()

    def __init__(self, data: Any, user: User, want: Want, prefix: str) -> None:
        accounts = want.accounts or [user]
        # An approval takes the place of a present grant, so that grant's fields are asked for again.
        held = [access.limits_on(account, want.asset) for account in accounts] if want.columns else []
        columns = set(want.columns).union(*(each.columns or () for each in held if each))
        super().__init__(data, initial={"accounts": accounts, "columns": sorted(columns)}, prefix=prefix)
        self.want, self.owners = want, access.owners_of(want.asset)
        self.noun = term(want.asset._meta.verbose_name)
        self.is_waiting = requests.waiting_for(user, want.asset, want.action).exists()
        self.offer_objects("accounts", requests.accounts_of(user))
        self.offer("columns", _columns(want.asset))
        if not (want.action is Action.READ and want.asset.grantable_fields):
            del self.fields["columns"]

    def chosen(self) -> Want:
        data = self.cleaned_data
        return Want(self.want.asset, self.want.action, list(data["accounts"]), data.get("columns", ()))


class RequestForm(Form):
    reason = forms.CharField(
        label=_("Reason"), max_length=DESCRIPTION_LENGTH, widget=TextArea({"autofocus": True})
    )
    until = forms.DateField(
        label=_("Until"),
        required=False,
        widget=DateInput,
        initial=lambda: timezone.localdate() + USUAL_TERM,
        help_text=_("Runs that need it fail after this day. Empty for no end."),
    )

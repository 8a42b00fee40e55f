from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Choice(admin.SimpleListFilter):
    def choices_by_key(self) -> dict[str, tuple[Any, Q]]:
        raise NotImplementedError

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(key, label) for key, (label, _test) in self.choices_by_key().items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        chosen = self.choices_by_key().get(self.value() or "")
        return queryset.filter(chosen[1]) if chosen else queryset


class Standing(Choice):
    title, parameter_name = _("Account"), "account"

    def choices_by_key(self) -> dict[str, tuple[Any, Q]]:
        return {
            "active": (_("Active"), Q(is_active=True)),
            "administrator": (_("Site administrator"), Q(is_active=True, is_superuser=True)),
            "deactivated": (_("Deactivated"), Q(is_active=False)),
        }


class Period(Choice):
    title, parameter_name = _("When"), "within"
    fields: tuple[str, ...] = ("at",)
    """Any of these times may lie in it."""

    def choices_by_key(self) -> dict[str, tuple[Any, Q]]:
        return {
            key: (label, Q.create([(f"{name}__gte", timezone.now() - length) for name in self.fields], Q.OR))
            for key, label, length in (
                ("hour", _("Last hour"), timedelta(hours=1)),
                ("day", _("Last 24 hours"), timedelta(1)),
                ("week", _("Last 7 days"), timedelta(7)),
                ("month", _("Last 30 days"), timedelta(30)),
            )
        }


class RunPeriod(Period):
    fields = ("created_at", "finished_at")


class Actors(admin.RelatedOnlyFieldListFilter):
    def has_output(self) -> bool:
        """Django ignores a filter that it does not show, and would then list another person's entries."""
        return True

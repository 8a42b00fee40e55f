"""What the admin's lists and pages have in common."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext

from workbench.engine.errors import UserError
from workbench.ui.lists import PAGE_SIZE

T = TypeVar("T")
AT_ONCE = 500
"""The most that one action takes."""
TOLD = 10


class Listed(admin.ModelAdmin):
    """A list with actions. Django's own forms would save around the services, so it has none of them."""

    slug: str
    about: Any = ""
    question: Any = ""
    """It is asked before any of its actions."""
    new: tuple[Any, str] | None = None
    """The label and the route of the button that makes one."""
    pages: tuple[tuple[str, Callable[..., HttpResponse], str], ...] = ()
    change_list_template = "admin/list.html"
    list_display_links = None
    list_per_page = PAGE_SIZE
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_urls(self) -> list[Any]:
        listing = ("", self.changelist_view, f"{self.opts.app_label}_{self.opts.model_name}_changelist")
        return [
            path(f"{self.slug}/{route}", self.admin_site.admin_view(view), name=name)
            for route, view, name in (listing, *self.pages)
        ]

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest | None = None) -> bool:
        """By default an address can filter on any field, and so spell out a hash or a run's error."""
        offered = (each[0] if isinstance(each, tuple) else each for each in self.list_filter)
        return any(
            lookup in (f"{each}__exact", f"{each}__id__exact", f"{each}__isnull")
            if isinstance(each, str)
            else lookup == getattr(each, "parameter_name", None)
            for each in offered
        )

    def response_action(self, request: HttpRequest, queryset: QuerySet, *more: Any, **named: Any) -> Any:
        if not all(map(str.isdecimal, request.POST.getlist(ACTION_CHECKBOX_NAME))):
            raise BadRequest
        if request.POST.get("select_across") and queryset.count() > AT_ONCE:
            said = gettext("An action takes at most %(most)s at once. Narrow the list first.")
            messages.error(request, said % {"most": AT_ONCE})
            return None
        return super().response_action(request, queryset, *more, **named)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


def page(request: Any, template: str, **context: Any) -> HttpResponse:
    return render(request, f"admin/{template}.html", request.administration | context)


def each_of(request: HttpRequest, selected: Iterable[T], act: Callable[[T], str]) -> None:
    """`act` says what it did. One that is refused does not stop the rest."""
    done, refused = [], []
    for each in selected:
        try:
            done.append(act(each))
        except UserError as error:
            refused.append(f"{each}: {error}")
    for level, lines in ((messages.SUCCESS, done), (messages.WARNING, refused)):
        if len(lines) > TOLD + 1:
            lines[TOLD:] = [gettext("And %(more)s more.") % {"more": len(lines) - TOLD}]
        messages.add_message(request, level, "\n".join(lines))


def link(text: object, url: str, code: str = "") -> str:
    code = "" if code == str(text) else code
    return format_html('<a class="fw-medium" href="{}">{}</a> <span class="code">{}</span>', url, text, code)


def link_to_user(user: Any) -> str:
    return str(user) if user.is_service else link(user, reverse("admin:user", args=[user.pk]), user.username)


def pill(text: object, style: str = "") -> str:
    return format_html('<span class="pill {}">{}</span>', style, text)

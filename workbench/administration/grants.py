from typing import Any

from django.contrib import admin
from django.contrib.contenttypes.models import ContentType
from django.db.models import CharField, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.models import GlobalParameter, Job
from workbench.administration.lists import Listed, each_of, link, link_to_user, pill
from workbench.catalog.models import Dataset
from workbench.projects import access
from workbench.projects.pages import Request
from workbench.projects.permissions import terms


class Grants(Listed):
    slug = "grants"
    about = _("To make or change one, open the Grants tab of its dataset, job or parameter.")
    question = _("Revoke these grants? Runs that need them will fail.")
    list_display = ["granted", "account", "may", "part", "until"]
    search_fields = ["user__username", "user__first_name", "user__last_name"]
    actions = ["revoke"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return access.stored_grants().filter(_on_objects_named(""))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        by_account, _duplicates = super().get_search_results(request, queryset, search_term)
        return by_account | queryset.filter(_on_objects_named(search_term.strip())), False

    @admin.display(description=_("Object"))
    def granted(self, stored: Any) -> str:
        if isinstance(asset := stored.content_object, GlobalParameter):
            return link(f"${{{asset}}}", reverse("parameter_grants", args=[asset.pk]))
        return link(asset, asset.url("dataset_grants" if isinstance(asset, Dataset) else "job_grants"))

    @admin.display(description=_("Account"), ordering="user__username")
    def account(self, stored: Any) -> str:
        return link_to_user(stored.user)

    @admin.display(description=_("Permission"), ordering="permission__codename")
    def may(self, stored: Any) -> str:
        return gettext(access.grant_of(stored).action.capitalize())

    @admin.display(description=_("Limits"))
    def part(self, stored: Any) -> str:
        """A row condition holds values, so it is not spelt out."""
        limits = access.grant_of(stored).limits
        said = [gettext("Some rows")] if limits.rows else []
        if limits.columns is not None:
            said.append(gettext("Fields: %(names)s") % {"names": terms.columns_in_words(limits)})
        return " · ".join(said)

    @admin.display(description=_("Until"), ordering="terms__expires_at")
    def until(self, stored: Any) -> object:
        held = access.grant_of(stored)
        return pill(_("Expired"), "caution") if held.has_expired else terms.last_day(held)

    @admin.action(description=_("Revoke"))
    def revoke(self, request: Request, selected: QuerySet[Any]) -> None:
        def revoke(held: access.Grant) -> str:
            access.revoke(request.user, held.asset, held.user, held.action)
            said = gettext("The grant of %(name)s on %(object)s is revoked.")
            return said % {"name": held.user, "object": held.asset}

        each_of(request, map(access.grant_of, selected), revoke)


def _on_objects_named(word: str) -> Q:
    reference = Concat("project__code", Value("."), "code", Value(" "), "name", output_field=CharField())
    found = Q(pk=None)
    for model, words in (
        (Dataset, reference),
        (Job, reference),
        (GlobalParameter, Cast("name", CharField())),
    ):
        named = model._base_manager.alias(words=words).filter(words__icontains=word)
        kind = ContentType.objects.get_for_model(model)
        found |= Q(content_type=kind, object_pk__in=named.values_list(Cast("pk", CharField())))
    return found

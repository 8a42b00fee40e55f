"""The list of a project's tags."""

from typing import Any

import django_tables2 as tables
from django.db.models import BigIntegerField, Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.views.jobs import listed
from tags.models import Tag, Traits
from tags.tagging.editors import FORMS
from workbench.catalog import discovery
from workbench.catalog.models import Version
from workbench.projects.models import Project, Role, User
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import CountColumn, listing

STATUSES = {
    "published": Q(traits__retired=False),
    "draft": Q(draft__isnull=False),
    "retired": Q(traits__retired=True),
}
SEARCHED = ["name", "code", "description", "traits__category", "owner__username", "traits__entity_type__code"]


def _cell(name: str, **options: Any) -> tables.TemplateColumn:
    return tables.TemplateColumn(template_name=f"tagging/_{name}_cell.html", **options)


class FreshnessColumn(tables.TemplateColumn):
    def render(self, record: Any, table: Any, value: Any, bound_column: Any, **kwargs: Any) -> str:
        days = (record.project.today() - record.as_of).days if record.as_of else 0
        record.age = {0: gettext("Today"), 1: gettext("Yesterday")}.get(
            days, gettext("{days:,} days ago").format(days=days)
        )
        return super().render(record, table, value, bound_column, **kwargs)


class TagTable(tables.Table):
    name = _cell("name", verbose_name=_("Name"))
    category = tables.Column(
        verbose_name=_("Category"), accessor="shown__data__category", order_by="traits__category"
    )
    method = tables.Column(_("Method"), accessor="shown__data__method", order_by="traits__method")
    status = tables.TemplateColumn(
        verbose_name=_("Status"),
        template_name="tagging/_status.html",
        order_by=("traits__retired", "published"),
    )
    as_of = FreshnessColumn(template_name="tagging/_freshness_cell.html", verbose_name=_("Data as of"))
    coverage = _cell("coverage", verbose_name=_("Coverage"), orderable=False, attrs=CountColumn.attrs)
    owner = tables.Column(verbose_name=_("Owner"), order_by="owner__username")

    def render_method(self, value: str) -> str:
        return str(FORMS[value].title)


def with_latest_date(tags: QuerySet, user: User) -> QuerySet:
    """`as_of` is None for a tag whose rows they may not read."""
    own = discovery.usable(user).filter(project=OuterRef("project"), code=OuterRef("code"))
    stored = own.values(stored=Coalesce("view_of", "pk", output_field=BigIntegerField()))
    dates = Version.objects.filter(dataset=OuterRef("stored")).order_by("-business_date")
    return tags.annotate(stored=Subquery(stored[:1]), as_of=Subquery(dates.values("business_date")[:1]))


@project_page(Role.VISITOR)
def tag_list(request: Request, project: Project) -> HttpResponse:
    every = Tag.objects.filter(project=project)
    status, category = request.GET.get("status", ""), request.GET.get("category", "")
    found = every.filter(STATUSES.get(status, Q()), Q(traits__category=category) if category else Q())
    named = Traits.objects.filter(job__in=every).exclude(category="").order_by("category")
    context = {
        "listing": listing(request, TagTable, with_latest_date(listed(found), request.user), SEARCHED),
        "categories": named.values_list("category").annotate(count=Count("pk")),
        "statuses": zip(STATUSES, (gettext("Published"), gettext("Draft"), gettext("Retired")), strict=True),
        "status": status,
        "category": category,
    }
    return render(request, "tags/tag_list.html", context)

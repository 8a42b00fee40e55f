from django.urls import URLResolver, include, path
from django.utils.translation import gettext_lazy as _

from etl.models import SqlFunction, SqlResource, SqlTemplate
from etl.sql import part_views, views
from scheduling.drawn import views as drawn
from scheduling.models import Job
from workbench.ui.words import Words


def _routes(model: type[Job], name: str, noun: Words, about: Words) -> URLResolver:
    own = [
        path("", views.job_list, {"about": about}, f"sql_{name}s"),
        *(each for each in drawn.routes(f"sql_{name}", noun) if each.name != f"sql_{name}_run"),
        path("<code>/", part_views.show, name=f"sql_{name}"),
        path("<code>/edit/", part_views.edit, name=f"sql_{name}_edit"),
        path("<code>/draft/", views.save_draft, name=f"sql_{name}_draft"),
        path("<code>/format/", views.format_sql, name=f"sql_{name}_format"),
    ]
    return path(f"sql-{name}s/", include(own), {"model": model})


urlpatterns = [
    path("sql-functions/set-authentication/", part_views.set_authentication, name="sql_authentication"),
    path("sql-functions/<code>/try/", part_views.try_function, {"model": SqlFunction}, "sql_function_try"),
    _routes(
        SqlTemplate,
        "template",
        _("Template"),
        _("Write a script once, with parameters, and make SQL nodes from it."),
    ),
    _routes(
        SqlFunction,
        "function",
        _("Function"),
        _("Name an expression, such as a net price, and call it in SQL."),
    ),
    _routes(
        SqlResource,
        "resource",
        _("Resource"),
        _("Keep statements that several scripts need, and INCLUDE them there."),
    ),
]

from django.urls import path
from django.utils.translation import gettext_lazy as _

from etl.models import SqlTrial
from etl.sql import views
from scheduling.drawn import views as drawn
from scheduling.workflows.trial_views import trial

ABOUT = _("Write a script that reads your tables and fills others, try it out, and have it run every night.")

urlpatterns = [
    path("", views.job_list, {"about": ABOUT}, "sql_nodes"),
    *drawn.routes("sql", noun=_("Node")),
    path("<code>/", views.show, name="sql"),
    path("<code>/edit/", views.edit, name="sql_edit"),
    path("<code>/draft/", views.save_draft, name="sql_draft"),
    path("<code>/format/", views.format_sql, name="sql_format"),
    path("<code>/macros/", views.macros, name="sql_macros"),
    path("<code>/trials/", views.start_trial, name="sql_start_trial"),
    path("<code>/trials/<uuid:trial_id>/", trial, {"errand": SqlTrial}, "sql_trial"),
]

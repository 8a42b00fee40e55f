from django.urls import include, path
from django.utils.translation import gettext_lazy as _

from scheduling.drawn import views as drawn
from scheduling.models import Trial, Workflow
from scheduling.workflows import views
from scheduling.workflows.trial_views import trial

ABOUT = _(
    "Run a Smart ETL every night on that day's rows, add them to a history, and run other jobs after it."
)

workflows = [
    path("", drawn.job_list, {"title": _("Workflows"), "about": ABOUT}, "workflows"),
    *drawn.routes("workflow", noun=_("Workflow")),
    path("<code>/", views.show, name="workflow"),
    path("<code>/edit/", views.edit, name="workflow_edit"),
    path("<code>/runs/<int:run_id>/", views.run_steps, name="workflow_run_steps"),
    path("<code>/draft/", views.save_draft, name="workflow_draft"),
    path("<code>/choices/", views.choices, name="workflow_choices"),
    path("<code>/macros/", views.macros, name="workflow_macros"),
    path("<code>/trials/", views.start_trial, name="workflow_start_trial"),
    path("<code>/trials/<uuid:trial_id>/", trial, {"errand": Trial}, "workflow_trial"),
]
urlpatterns = [path("workflows/", include(workflows), {"model": Workflow})]

from django.urls import include, path

from scheduling.views import parameters
from tags.serving import api
from workbench import views
from workbench.administration.site import site
from workbench.catalog.views import discovery
from workbench.projects import views as projects
from workbench.ui import languages

PROJECT_APPS = (
    "workbench.projects",
    "workbench.catalog",
    "workbench.catalog.checks",
    "scheduling",
    "scheduling.configuring",
    "scheduling.lineages",
    "scheduling.logical",
    "scheduling.staleness",
    "scheduling.submitting",
    "scheduling.environments",
    "scheduling.workflows",
    "etl",
    "etl.connections",
    "etl.folders",
    "tags",
    "tags.effects",
    "tags.serving",
    "workbench.keeping",
)
inside_project = [path("", include(f"{app}.urls")) for app in PROJECT_APPS]

urlpatterns = [
    path("", views.start, name="start"),
    path("search/", views.search, name="search"),
    path("language/", languages.choose, name="set_language"),
    path("language/<language>.js", languages.script_catalogue, name="script_catalogue"),
    path("", include("workbench.signin.urls")),
    path("inbox/", projects.inbox_page, name="inbox"),
    path("inbox/<int:message_id>/", projects.open_message, name="message"),
    path("projects/", projects.project_list, name="projects"),
    path("projects/new/", projects.project_new, name="project_new"),
    path("management/system-settings/advanced/", projects.advanced_settings, name="advanced_settings"),
    path("", include("scheduling.alerts.urls")),
    path("", include("workbench.keeping.site_urls")),
    path("management/connections/", include("etl.connections.administering")),
    path("management/compute-sources/", include("scheduling.compute.administering")),
    path("management/folders/", include("etl.folders.administering")),
    path("parameters/", parameters.parameter_list, name="parameters"),
    path("parameters/new/", parameters.edit, name="parameter_new"),
    path("parameters/<int:pk>/", parameters.edit, name="parameter"),
    path("parameters/<int:pk>/delete/", parameters.delete, name="parameter_delete"),
    path("parameters/<int:pk>/grants/", parameters.grants, name="parameter_grants"),
    path("permissions/", include("workbench.projects.permissions.urls")),
    path("permissions/available/", discovery.available, name="permissions_available"),
    path("calendars/", include("scheduling.calendars.urls")),
    path("p/<project>/", include(inside_project)),
    path("api/v1/", api.urls),
    path("admin/", site.urls),
]

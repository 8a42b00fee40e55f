from django.urls import include, path

from scheduling import editing
from scheduling.logical import views
from scheduling.logical.form import LogicalForm

tables = [
    path("", views.table_list, name="logical_tables"),
    path("new-table/", editing.edit, {"form": LogicalForm}, name="logical_new"),
    path("new-section/", views.name_section, name="section_new"),
    path("data-sections/<section>/", views.name_section, name="section_edit"),
    path("data-sections/<section>/new-area/", views.name_area, name="subject_area_new"),
    path("data-sections/<section>/<area>/", views.name_area, name="subject_area_edit"),
    path("<code>/", views.show, name="logical"),
    path("<code>/values/", views.values, name="logical_values"),
    path("<code>/edit/", editing.edit, {"form": LogicalForm}, name="logical_edit"),
]
urlpatterns = [path("logical-tables/", include(tables))]

from django.urls import path

from workbench.keeping.views import bin, erasure

urlpatterns = [
    path("bin/", bin.project_bin, name="bin"),
    path("delete/", bin.delete_project, name="project_delete"),
    path("data/<code>/id-field/", erasure.mark_field, name="dataset_id_field"),
]

from django.urls import path

from workbench.keeping.views import bin

urlpatterns = [
    path("bin/", bin.project_bin, name="bin"),
    path("delete/", bin.delete_project, name="project_delete"),
]

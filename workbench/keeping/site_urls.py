from django.urls import path

from workbench.keeping.views import bin, retention

urlpatterns = [
    path("projects/deleted/", bin.deleted_projects, name="deleted_projects"),
    path("bin/<int:entry_id>/restore/", bin.restore, name="bin_restore"),
    path("bin/<int:entry_id>/delete/", bin.purge, name="bin_purge"),
    path("management/retention/", retention.retention, name="retention"),
]

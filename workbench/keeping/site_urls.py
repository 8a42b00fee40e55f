from django.urls import path

from workbench.keeping.views import bin, erasure, retention

urlpatterns = [
    path("projects/deleted/", bin.deleted_projects, name="deleted_projects"),
    path("bin/<int:entry_id>/restore/", bin.restore, name="bin_restore"),
    path("bin/<int:entry_id>/delete/", bin.purge, name="bin_purge"),
    path("management/retention/", retention.retention, name="retention"),
    path("management/erasure/", erasure.erasures, name="erasures"),
    path("management/erasure/<int:erasure_id>/", erasure.report, name="erasure"),
    path("management/erasure/<home>/<entity_type>/", erasure.erase, name="erase"),
]

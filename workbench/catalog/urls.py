from django.urls import path

from workbench.catalog.views import datasets, exports, lookups, rows, uploads

# A code has no hyphen, so an address with one is never an object's.
urlpatterns = [
    path("data/", datasets.dataset_list, name="datasets"),
    path("data/<code>/", rows.rows, name="dataset"),
    path("data/<code>/profile/", rows.field_profile, name="dataset_profile"),
    path("data/<code>/values/", rows.values, name="dataset_values"),
    path("data/<code>/rows.<format>", exports.download, name="dataset_download"),
    path("data/<code>/fields/", datasets.fields, name="dataset_fields"),
    path("data/<code>/fields/note/", datasets.field_note, name="dataset_note"),
    path("data/<code>/versions/", datasets.versions, name="dataset_versions"),
    path("data/<code>/grants/", datasets.grants, name="dataset_grants"),
    path("data/<code>/details/", datasets.details, name="dataset_details"),
    path("exports/<uuid:export_id>/", exports.export_page, name="export"),
    path("exports/<uuid:export_id>/file/", exports.export_file, name="export_file"),
    path("uploads/", uploads.choose_file, name="upload_new"),
    path("uploads/<uuid:upload_id>/", uploads.upload_page, name="upload"),
    path("uploads/<uuid:upload_id>/discard/", uploads.discard, name="upload_discard"),
    path("lookups/", lookups.lookup_list, name="lookups"),
    path("lookups/new-table/", lookups.lookup_page, name="lookup_new"),
    path("lookups/choose-table/", lookups.lookup_dialog, name="lookup_dialog"),
    path("lookups/<code>/", lookups.lookup_page, name="lookup"),
    path("lookups/<code>/delete/", lookups.lookup_delete, name="lookup_delete"),
]

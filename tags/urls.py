from django.urls import path

from tags.audiences import editing as audience_editing
from tags.audiences import views as audiences
from tags.entities import views as entities
from tags.explaining import views as explaining
from tags.offline import editing
from tags.offline import views as offline
from tags.tagging import catalogue
from tags.tagging import editing as tag_editing
from tags.tagging import views as tagging

urlpatterns = [
    path("offline-datasets/", offline.offline_list, name="offline_datasets"),
    path("offline-datasets/new-form/", editing.edit, name="offline_new"),
    path("offline-datasets/new-mapping/", editing.edit, {"method": "mapping"}, "offline_new_mapping"),
    path("offline-datasets/new-sql/", editing.edit, {"method": "sql"}, "offline_new_sql"),
    path("offline-datasets/<code>/", offline.offline_page, name="offline_dataset"),
    path("offline-datasets/<code>/edit/", editing.edit, name="offline_edit"),
    path("offline-datasets/<code>/tag/", tagging.publish_metric, name="publish_metric"),
    path("tags/", catalogue.tag_list, name="tags"),
    path("tags/new-tag/", tag_editing.choose_method, name="tag_new"),
    path("tags/new-<method>/", tag_editing.edit, name="tag_new_method"),
    path("tags/<code>/", tagging.tag_page, name="tag"),
    path("tags/<code>/edit/", tag_editing.edit, name="tag_edit"),
    path("tags/<code>/compute/", tagging.compute, name="tag_compute"),
    path("tags/<code>/progress/", tagging.progress, name="tag_progress"),
    path("tags/<code>/coverage/", tagging.tag_coverage, name="tag_coverage"),
    path("tags/<code>/trend/", tagging.tag_trend, name="tag_trend"),
    path("tags/<code>/retire/", tagging.retire, name="tag_retire"),
    path("audiences/", audiences.audience_list, name="audiences"),
    path("audiences/new-audience/", audience_editing.edit, name="audience_new"),
    path("audiences/new-list/", audience_editing.upload_list, name="audience_list_upload"),
    path("audiences/<code>/", audiences.audience_page, name="audience"),
    path("audiences/<code>/edit/", audience_editing.edit, name="audience_edit"),
    path("audiences/<code>/compute/", audiences.compute, name="audience_compute"),
    path("audiences/<code>/export/", audiences.export, name="audience_export"),
    path("entities/<code>/", explaining.entity, name="entity_search"),
    path("entities/<code>/profile/", explaining.profile, name="entity_profile"),
    path("entities/<code>/why/", explaining.why, name="entity_why"),
    path("entities/<code>/history/", explaining.history, name="entity_history"),
    path("entity-types/", entities.entity_types, name="entity_types"),
    path("entity-types/<code>/", entities.entity_type, name="entity_type"),
    path("entity-types/<code>/edit/", entities.entity_type_edit, name="entity_type_edit"),
]

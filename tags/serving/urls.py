from django.urls import path

from tags.serving import views

urlpatterns = [
    path("settings/api-keys/", views.key_list, name="api_keys"),
    path("settings/api-keys/new/", views.key_new, name="api_key_new"),
    path("settings/api-keys/<int:key_id>/revoke/", views.key_revoke, name="api_key_revoke"),
    path("audiences/<code>/confirm/", views.confirm, name="audience_confirm"),
]

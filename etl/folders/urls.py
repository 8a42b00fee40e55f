from django.urls import path

from etl.folders import views

urlpatterns = [
    path("folder-loads/", views.load_list, name="folder_loads"),
    path("folder-loads/new-load/", views.edit, name="folder_load_new"),
    path("folder-loads/<code>/", views.show, name="folder_load"),
    path("folder-loads/<code>/edit/", views.edit, name="folder_load_edit"),
]

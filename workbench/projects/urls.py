from django.urls import path

from workbench.projects import views

urlpatterns = [
    path("settings/", views.project_settings, name="project_settings"),
    path("members/", views.members, name="members"),
    path("members/<int:user_id>/", views.member_role, name="member_role"),
    path("audit/", views.audit_trail, name="audit_trail"),
]

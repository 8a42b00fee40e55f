from django.urls import path

from workbench.catalog.checks import views

urlpatterns = [
    path("data/<code>/checks/", views.checks, name="dataset_checks"),
    path("data/<code>/checks/now/", views.check_now, name="dataset_check_now"),
    path("data/<code>/checks/new/", views.edit_rule, name="dataset_rule_new"),
    path("data/<code>/checks/<int:rule_id>/", views.edit_rule, name="dataset_rule"),
    path("data/<code>/checks/<int:rule_id>/delete/", views.delete_rule, name="dataset_rule_delete"),
]

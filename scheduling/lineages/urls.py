from django.urls import path

from scheduling.lineages import views

urlpatterns = [
    path("data/<code>/lineage/", views.dataset_lineage, name="dataset_lineage"),
    path("jobs/<code>/lineage/", views.job_lineage, name="job_lineage"),
]

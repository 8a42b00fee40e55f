from django.urls import path

from scheduling.staleness import views

urlpatterns = [
    path("late-data/", views.stale_results, name="stale_results"),
    path("late-data/repair/", views.repair_project, name="stale_repair_all"),
    path("jobs/<code>/repair/", views.repair_job, name="stale_repair"),
    path("jobs/<code>/dismiss-stale/", views.dismiss, name="stale_dismiss"),
    path("runs/<int:run_id>/staleness/", views.run_staleness, name="run_staleness"),
    path("data/<code>/staleness/", views.result_staleness, name="result_staleness"),
]

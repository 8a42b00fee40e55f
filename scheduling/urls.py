from django.urls import path

from scheduling.views import jobs, runs

urlpatterns = [
    path("", runs.project_home, name="project"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("runs/<int:run_id>/cancel/", runs.cancel, name="run_cancel"),
    path("runs/<int:run_id>/rerun/", runs.rerun, name="run_again"),
    path("jobs/<code>/runs/", runs.job_runs, name="job_runs"),
    path("jobs/<code>/run/", runs.start, name="job_start"),
    path("jobs/<code>/revisions/", jobs.revisions, name="job_revisions"),
    path("jobs/<code>/revisions/<int:number>/roll-back/", jobs.roll_back, name="job_roll_back"),
    path("jobs/<code>/discard-draft/", jobs.discard_draft, name="job_discard_draft"),
    path("jobs/<code>/grants/", jobs.grants, name="job_grants"),
    path("jobs/<code>/delete/", jobs.delete, name="job_delete"),
    path("data/<code>/delete/", jobs.delete_table, name="dataset_delete"),
    path("data/<code>/jobs/", jobs.jobs_of_dataset, name="dataset_jobs"),
]

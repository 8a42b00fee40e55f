from django.urls import path

from scheduling import actions
from scheduling.standards.views import standards
from scheduling.views import backfills, deletion, home, jobs, operations, revisions, runs, versions

urlpatterns = [
    path("", home.project_home, name="project"),
    path("standards/", standards, name="standards"),
    path("runs/", operations.job_grid, name="runs"),
    path("runs/graph/", operations.project_graph, name="run_graph"),
    path("runs/timeline/", operations.timeline, name="run_timeline"),
    path("runs/all/", operations.run_list, name="run_list"),
    path("runs/simulation/", operations.simulation, name="simulation"),
    path("runs/backfills/", backfills.backfill_list, name="backfills"),
    path("runs/backfills/new/", backfills.new, name="backfill_new"),
    path("runs/backfills/<int:backfill_id>/", backfills.backfill_page, name="backfill"),
    path("runs/backfills/<int:backfill_id>/cancel/", backfills.cancel, name="backfill_cancel"),
    path("runs/backfills/<int:backfill_id>/resume/", backfills.resume, name="backfill_resume"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("runs/<int:run_id>/cause/", runs.cause, name="run_cause"),
    path("runs/<int:run_id>/cancel/", runs.act, {"action": actions.cancel}, "run_cancel"),
    path("runs/<int:run_id>/pause/", runs.act, {"action": actions.pause}, "run_pause"),
    path("runs/<int:run_id>/resume/", runs.resume, name="run_resume"),
    path("runs/<int:run_id>/resume-nodes/", runs.act, {"action": actions.resume_nodes}, "run_resume_nodes"),
    path("runs/<int:run_id>/mark-success/", runs.act, {"action": actions.mark_success}, "run_mark_success"),
    path("runs/<int:run_id>/rerun/", runs.rerun, name="run_again"),
    path("jobs/<code>/graph/", operations.job_graph, name="job_graph"),
    path("jobs/<code>/backfill/", backfills.new_for_job, name="job_backfill"),
    path("jobs/<code>/pause/", runs.set_paused, {"paused": True}, "job_pause"),
    path("jobs/<code>/resume/", runs.set_paused, {"paused": False}, "job_resume"),
    path("jobs/<code>/runs/", runs.job_runs, name="job_runs"),
    path("jobs/<code>/run/", runs.start, name="job_start"),
    path("jobs/<code>/revisions/", revisions.revisions, name="job_revisions"),
    path("jobs/<code>/revisions/<int:number>/roll-back/", revisions.roll_back, name="job_roll_back"),
    path("jobs/<code>/discard-draft/", revisions.discard_draft, name="job_discard_draft"),
    path("jobs/<code>/grants/", jobs.grants, name="job_grants"),
    path("jobs/<code>/delete/", deletion.delete, name="job_delete"),
    path("data/<code>/delete/", deletion.delete_table, name="dataset_delete"),
    path("data/<code>/versions/<int:version_id>/restore/", versions.restore, name="dataset_restore"),
    path("data/<code>/versions/<int:version_id>/undo/", versions.restore, {"before": True}, "dataset_undo"),
    path("data/<code>/jobs/", jobs.jobs_of_dataset, name="dataset_jobs"),
]

from django.urls import path

from scheduling.submitting import log_views, review_views

urlpatterns = [
    path("jobs/<code>/submit/", log_views.submit_draft, name="job_submit"),
    path("submissions/<int:proposal_id>/", log_views.log, name="submission"),
    path("submissions/<int:proposal_id>/steps/<int:step>/", log_views.step, name="submission_step"),
    path("reviews/", review_views.review_list, name="reviews"),
    path("reviews/<int:review_id>/", review_views.review, name="review"),
    path("reviews/<int:review_id>/resume/", review_views.resume, name="review_resume"),
    path("settings/review/", review_views.review_settings, name="review_settings"),
]

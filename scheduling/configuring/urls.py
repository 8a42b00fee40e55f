from django.urls import path

from scheduling.configuring import exchanges, views

urlpatterns = [
    path("jobs/<code>/schedule/", views.job_operations, name="job_operations"),
    path("configuring/words/", exchanges.words, name="configuring_words"),
    path("configuring/calendars/", exchanges.calendars, name="configuring_calendars"),
    path("configuring/plan/", exchanges.plan, name="configuring_plan"),
    path("configuring/dependencies/", exchanges.dependencies, name="configuring_dependencies"),
    path("configuring/offers/", exchanges.offers, name="configuring_offers"),
]

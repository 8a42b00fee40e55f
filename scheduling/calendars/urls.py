from django.urls import path

from scheduling.calendars import views

# No code has a dot, and none in lower case has a hyphen.
urlpatterns = [
    path("", views.calendar_list, name="calendars"),
    path("new-calendar/", views.settings, name="calendar_new"),
    path("choices.json", views.choices, name="calendar_choices"),
    path("<code>/", views.calendar_page, name="calendar"),
    path("<code>/labels.json", views.labels, name="calendar_labels"),
    path("<code>/export.csv", views.download, name="calendar_export"),
    path("<code>/settings/", views.settings, name="calendar_settings"),
    path("<code>/import/", views.upload, name="calendar_import"),
    path("<code>/delete/", views.delete, name="calendar_delete"),
    path("<code>/days/<day>/workday/", views.workday, name="calendar_workday"),
    path("<code>/days/<day>/label/", views.label, name="calendar_label"),
]

from django.urls import path

from scheduling.environments import views

urlpatterns = [
    path("releases/", views.release_page, name="releases"),
    path("releases/add-development/", views.add_development, name="add_development"),
    path("releases/copy-tables/", views.copy_tables, name="copy_tables"),
]

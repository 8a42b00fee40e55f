from django.urls import path

from workbench.projects.permissions import views

urlpatterns = [
    path("", views.held, name="my_permissions"),
    path("requests/", views.mine, name="my_requests"),
    path("requests/new/", views.ask, name="permission_request"),
    path("requests/<int:pk>/withdraw/", views.withdraw, name="permission_withdraw"),
    path("to-decide/", views.to_decide, name="permissions_to_decide"),
    path("to-decide/<int:pk>/", views.decide, name="permission_decide"),
]

from django.contrib.auth.views import LogoutView
from django.urls import path

from workbench.signin import sso_views, views

urlpatterns = [
    path("sign-in/", views.SignInView.as_view(), name="login"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("welcome/<uidb64>/<token>/", views.WelcomeView.as_view(), name="welcome"),
    path("invitation/<token>/", views.invitation, name="invitation"),
    path("password/", views.PasswordView.as_view(), name="password"),
    path("password/forgotten/", views.forgotten, name="password_forgotten"),
    path("password/<uidb64>/<token>/", views.ResetView.as_view(), name="password_reset"),
    path("sign-in/oidc/", sso_views.start, name="oidc_start"),
    path("sign-in/oidc/connect/", sso_views.connect, name="oidc_connect"),
    path("sign-in/oidc/callback/", sso_views.callback, name="oidc_callback"),
]

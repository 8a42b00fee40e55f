from django.urls import path

from tags.effects import views

urlpatterns = [
    path("effects/of-<of>/<int:number>/", views.effect, name="effect"),
    path("effects/<uuid:effect_id>/", views.long_effect, name="long_effect"),
]

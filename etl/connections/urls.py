from django.urls import path

from etl.connections import views
from etl.delivery.form import DeliveryForm
from etl.sync.form import SyncForm
from scheduling import editing

urlpatterns = [
    path("syncs/", views.job_list, {"kind": "sync"}, name="syncs"),
    path("syncs/new-sync/", editing.edit, {"form": SyncForm}, name="sync_new"),
    path("syncs/<code>/", views.sync_page, name="sync"),
    path("syncs/<code>/edit/", editing.edit, {"form": SyncForm}, name="sync_edit"),
    path("deliveries/", views.job_list, {"kind": "delivery"}, name="delivery_jobs"),
    path("deliveries/new-delivery/", editing.edit, {"form": DeliveryForm}, name="delivery_new"),
    path("deliveries/<code>/", views.delivery_page, name="delivery"),
    path("deliveries/<code>/edit/", editing.edit, {"form": DeliveryForm}, name="delivery_edit"),
]

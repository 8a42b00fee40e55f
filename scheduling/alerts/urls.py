from django.urls import path

from scheduling.alerts.views import notices, webhooks

urlpatterns = [
    path("alerts/", notices.alert_list, name="alerts"),
    path("alerts/<int:notice_id>/read/", notices.mark_read, name="alert_read"),
    path("alerts/up-to/<int:notice_id>/read/", notices.mark_all_read, name="alerts_read"),
    path("management/deliveries/", webhooks.delivery_list, name="deliveries"),
    path("management/new-webhook/", webhooks.webhook_new, name="webhook_new"),
    path("management/webhooks/", webhooks.webhook_list, name="webhooks"),
    path("management/webhooks/<code>/", webhooks.webhook_page, name="webhook"),
    path("management/webhooks/<code>/test/", webhooks.send_test, name="webhook_test"),
    path("management/webhooks/<code>/secret/", webhooks.renew_secret, name="webhook_secret"),
    path("management/webhooks/<code>/delete/", webhooks.delete, name="webhook_delete"),
]

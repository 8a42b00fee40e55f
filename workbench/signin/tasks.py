from celery import shared_task
from django.utils import translation

from workbench.signin import resets


@shared_task
def mail_reset_link(email: str, language: str) -> None:
    with translation.override(language):
        resets.mail_link(email)

"""Mails with a link. Its address comes from the settings, since a request can name any host."""

import logging
from smtplib import SMTPException

from django.conf import settings
from django.core.mail import EmailMessage

logger = logging.getLogger(__name__)


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST and settings.SITE_URL)


def link_to(path: str) -> str:
    return settings.SITE_URL + path


def send(to: str, subject: str, text: str, path: str) -> bool:
    """Whether the mail server took it."""
    if not is_set_up():
        return False
    body, headers = f"{text}\n\n{link_to(path)}\n", {"Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(f"[Tagloom] {subject}", body, to=[to], headers=headers).send()
    except (SMTPException, OSError, ValueError) as error:
        logger.warning("A mail with a sign-in link was not sent (%s).", type(error).__name__)
        return False
    return True

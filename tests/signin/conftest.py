import re

import pytest

from workbench.signin import views
from workbench.signin.tasks import mail_reset_link


@pytest.fixture
def mailed(settings, mailoutbox, monkeypatch):
    """Sets mail up, with a worker that acts at once. Gives the paths of the links that were mailed."""
    settings.EMAIL_HOST, settings.SITE_URL = "localhost", "https://tagloom.test"
    monkeypatch.setattr(
        views, "wake", lambda task, *given: {mail_reset_link.name: mail_reset_link}[task](*given)
    )
    return lambda: [re.search(r"https://tagloom\.test(/\S+)", mail.body)[1] for mail in mailoutbox]

"""Calls a webhook. The receiver is no user, so it never gets a run's error."""

import hmac
import json
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from scheduling.alerts import wording
from scheduling.alerts.errors import Undelivered
from scheduling.alerts.models import Delivery, Webhook
from scheduling.models import Job

TIMEOUT_SECONDS = 5


def send(delivery: Delivery) -> None:
    webhook = delivery.webhook
    assert webhook
    body = json.dumps({"id": str(delivery.key), **_content(delivery, webhook)}).encode()
    timestamp = str(int(time.time()))
    signature = hmac.new(webhook.secret.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Tagloom",
        "Tagloom-Timestamp": timestamp,
        "Tagloom-Signature": f"sha256={signature}",
    }
    status = _post(webhook.address, body, headers)
    if not 200 <= status < 300:
        hint = " Redirects are not followed." if 300 <= status < 400 else ""
        raise Undelivered(f"The receiver answered {status}.{hint}")


def _content(delivery: Delivery, webhook: Webhook) -> dict[str, Any]:
    if delivery.alert is None or delivery.run is None:
        return {"event": "test", "text": "A test from Tagloom."}
    if webhook.projects.filter(pk=delivery.alert.job.project_id).exists():
        story = wording.in_full(delivery.alert, Job.objects.filter(project__webhooks=webhook))
    elif webhook.projects.filter(pk=delivery.run.job.project_id).exists():
        story = wording.as_held_up(delivery.run)
    else:
        raise Undelivered("The project may no longer use this webhook.", final=True)
    assert story.run
    return {
        "event": story.kind.value,
        "text": f"{story.title}. {story.extent}".strip(),
        "at": delivery.alert.created_at.isoformat(timespec="seconds"),
        "project": story.run.job.project.code,
        "job": story.run.job.code,
        "run": story.run.pk,
        "business_date": str(story.run.business_date),
        "runs": story.runs,
        "holds_up": story.held_up,
        "url": story.link or None,
    }


def _post(address: str, body: bytes, headers: dict[str, str]) -> int:
    """http.client follows no redirect, and the answer's body is never read."""
    parts = urlsplit(address)
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    try:
        with closing(connect(parts.netloc, timeout=TIMEOUT_SECONDS)) as connection:
            connection.request(
                "POST", urlunsplit(("", "", parts.path or "/", parts.query, "")), body, headers
            )
            with connection.getresponse() as answer:
                return answer.status
    except (HTTPException, OSError, UnicodeError) as error:
        raise Undelivered.unreachable("The receiver", error) from None

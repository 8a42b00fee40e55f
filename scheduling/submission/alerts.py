"""Those who are to be told of a job's trouble exist, and may know of the job."""

from collections.abc import Iterator

from django.utils.translation import gettext

from scheduling.alerts.webhooks import webhook_choices
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding
from workbench.projects import access


def check(subject: Submission) -> Iterator[Finding]:
    job, alerts = subject.job, subject.definition.alerts
    for at, username in enumerate(alerts.notify):
        person = access.people().filter(username=username).first()
        if person is None:
            yield Finding(
                ("alerts", "notify", at), gettext("There is no user “{username}”.").format(username=username)
            )
        elif not (access.role_in(person, job.project) or access.can(person, access.Action.VIEW, job)):
            yield Finding(
                ("alerts", "notify", at),
                gettext(
                    "{username} may not view this job. Add them to the project, or grant them a view of it."
                ).format(username=username),
            )
    allowed = dict(webhook_choices(job.project)) if alerts.webhooks else {}
    for at, code in enumerate(alerts.webhooks):
        if code not in allowed:
            yield Finding(
                ("alerts", "webhooks", at),
                gettext(
                    "The project {project_code} has no webhook “{code}”. A site administrator can add one."
                ).format(project_code=job.project.code, code=code),
            )

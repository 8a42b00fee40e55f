from smtplib import SMTPException

from celery import shared_task
from django.conf import settings
from django.core.mail import send_mail

from scheduling.models import Job


@shared_task(autoretry_for=(SMTPException, OSError), retry_backoff=15)
def mail_owner(job_id: int, text: str) -> None:
    job = Job.objects.filter(pk=job_id).first()
    if job and settings.EMAIL_HOST and job.owner.email and job.owner.is_active:
        link = settings.SITE_URL + job.get_absolute_url() if settings.SITE_URL else ""
        send_mail(f"[Tagloom] {job} is held back", f"{text}\n\n{link}", None, [job.owner.email])

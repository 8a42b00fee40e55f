from smtplib import SMTPException, SMTPRecipientsRefused, SMTPResponseException

from django.conf import settings
from django.core.mail import EmailMessage

from scheduling.alerts.errors import Undelivered
from scheduling.alerts.models import Delivery, Notice
from scheduling.alerts.wording import cause_of, story_of


def send(delivery: Delivery) -> None:
    notice = Notice.objects.get(alert=delivery.alert, user=delivery.user)
    story = story_of(notice)
    if not (settings.EMAIL_HOST and notice.user.email):
        raise Undelivered("There is no longer a mail server or an address.", final=True)
    if story.run is None:
        raise Undelivered("The person may no longer view the job.", final=True)
    lines = (f"{story.title}.", cause_of(notice, story), story.extent, story.link)
    # Headers get codes alone, and never a name or an error, which are users' text.
    mail = EmailMessage(
        f"[Tagloom] {story.title}",
        "\n\n".join(filter(None, lines)) + "\n",
        to=[notice.user.email],
        headers={"Message-ID": f"<{delivery.key}@tagloom>", "Auto-Submitted": "auto-generated"},
    )
    try:
        mail.send()
    except SMTPRecipientsRefused:
        raise Undelivered("The mail server refused the address.") from None
    except SMTPResponseException as error:
        raise Undelivered(f"The mail server answered {error.smtp_code}.") from None
    except (SMTPException, OSError) as error:
        raise Undelivered.unreachable("The mail server", error) from None
    except ValueError:
        raise Undelivered("The sender's or the person's address is not valid.", final=True) from None

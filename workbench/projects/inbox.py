"""What people are asked to decide, and what was decided for them."""

from collections.abc import Iterable

from django.db.models import QuerySet

from workbench.projects.models import Message, User


def tell(users: Iterable[User], text: str, url: str) -> None:
    Message.objects.bulk_create(Message(user=user, text=text, url=url) for user in set(users))


def unread(user: User) -> QuerySet[Message]:
    return Message.objects.filter(user=user, read=False)

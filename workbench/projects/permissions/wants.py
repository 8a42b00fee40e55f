"""What someone lacks, and the address of the dialog in which they can ask for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.contrib.contenttypes.models import ContentType
from django.core.signing import BadSignature, Signer
from django.http import Http404
from django.urls import reverse

from workbench.projects.access import Action
from workbench.projects.models import Grantable, User

SALT = "wants"


@dataclass(frozen=True)
class Want:
    asset: Grantable
    action: Action
    accounts: Sequence[User] = ()
    """Those that lack it. With none, whoever opens the dialog."""
    columns: Sequence[str] = ()
    """With none, every field."""


def request_url(wants: Iterable[Want]) -> str:
    """Load it into `#dialog`. It is signed, so the dialog names only objects that a page has named."""
    listed = [
        [
            ContentType.objects.get_for_model(want.asset).pk,
            want.asset.pk,
            want.action,
            sorted(account.pk for account in want.accounts),
            list(want.columns),
        ]
        for want in wants
    ]
    signed = Signer(salt=SALT).sign_object(listed, compress=True)
    return reverse("permission_request", query={"wants": signed})


def wants_in(signed: str) -> list[Want]:
    """Less those whose objects have been deleted."""
    try:
        listed = Signer(salt=SALT).unsign_object(signed)
    except BadSignature:
        raise Http404 from None
    return [
        Want(asset, Action(action), list(User.objects.filter(pk__in=accounts)), columns)
        for kind, pk, action, accounts, columns in listed
        for asset in ContentType.objects.get_for_id(kind).get_all_objects_for_this_type(pk=pk)
        if isinstance(asset, Grantable)
    ]

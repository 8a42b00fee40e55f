"""A line of the Permission Check: one permission on one object, and who lacks it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from django.utils.translation import gettext_noop

from workbench.engine.errors import Finding
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Grantable, User


class RowStatus(StrEnum):
    FAILED = gettext_noop("Failed")
    SUCCESS = gettext_noop("Success")
    THREAT = gettext_noop("Success with threat")


@dataclass
class Need:
    name: str
    type: str
    permission: str
    asset: Grantable
    action: Action
    findings: list[Finding] = field(default_factory=list)
    lacking: list[User] = field(default_factory=list)
    """The accounts for which a request would mend it."""
    columns: Sequence[str] = ()
    """The fields to request. With none, all."""
    rows: RowStatus | None = None
    threats: list[Finding] = field(default_factory=list)
    """They warn, and do not stop."""

    def asked_of(self, accounts: Iterable[User], place: Callable[[str], Finding]) -> "Need":
        """Records those of the accounts that do not have the permission."""
        for account in dict.fromkeys(accounts):
            if not access.can(account, self.action, self.asset):
                self.refuse(account, place(str(access.refusal(account, self.action, self.asset))))
        return self

    def refuse(self, account: User, finding: Finding) -> None:
        self.findings.append(finding)
        self.lacking.append(account)

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from scheduling import actions, runs
from scheduling.models import Run
from workbench.engine.errors import UserError
from workbench.projects.pages import Request

LISTED = ("id", "job", "business_date", "state", "attempt", "engine", "created_at", "finished_at")


@admin.register(Run)
class RunAdmin(admin.ModelAdmin):
    """Leaves out errors and logs, which can quote data."""

    list_display = LISTED
    fields = [*LISTED, "planned_at", "requested_by", "started_at", "heartbeat_at"]
    list_filter = ["state", "engine"]
    search_fields = ["job__code", "job__name", "job__project__code"]
    actions = ["cancel"]

    def get_queryset(self, request: Request) -> QuerySet[Run]:  # type: ignore[override]
        return runs.visible_runs(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Run | None = None) -> bool:
        return False

    @admin.action(description="Cancel the selected runs")
    def cancel(self, request: Request, selected: QuerySet[Run]) -> None:
        for run in selected:
            try:
                actions.cancel(request.user, run)
                self.message_user(request, f"{run} is cancelled.")
            except UserError as error:
                self.message_user(request, f"{run}: {error}", messages.WARNING)

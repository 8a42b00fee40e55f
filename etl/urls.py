from django.urls import include, path
from django.utils.translation import gettext_lazy as _

from etl.models import Canvas, SqlNode
from etl.views import editing, pages, previewing
from scheduling.drawn import views as drawn

ABOUT = _("Clean, join and summarise tables on a canvas, and see the rows at every step.")

canvases = [
    path("", drawn.job_list, {"title": _("Smart ETL"), "about": ABOUT}, "canvases"),
    *drawn.routes("canvas", noun=_("ETL")),
    path("<code>/", pages.show, name="canvas"),
    path("<code>/edit/", pages.edit, name="canvas_edit"),
    path("<code>/compare/", pages.compare, name="canvas_compare"),
    path("<code>/runs/<int:run_id>/", pages.run_steps, name="canvas_run_steps"),
    path("<code>/draft/", editing.save_draft, name="canvas_draft"),
    path("<code>/preview/<part>/", previewing.preview, name="canvas_preview"),
    path("<code>/long-previews/<uuid:preview_id>/", previewing.long_preview, name="canvas_long_preview"),
]
urlpatterns = [
    path("etl/", include(canvases), {"model": Canvas}),
    path("sql/", include("etl.sql.urls"), {"model": SqlNode}),
    path("", include("etl.sql.part_urls")),
]

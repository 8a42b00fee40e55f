from django.urls import path

from etl.views import editing, pages, previewing

urlpatterns = [
    path("etl/", pages.canvas_list, name="canvases"),
    path("etl/new-canvas/", pages.new, name="canvas_new"),
    path("etl/<code>/", pages.show, name="canvas"),
    path("etl/<code>/edit/", pages.edit, name="canvas_edit"),
    path("etl/<code>/compare/", pages.compare, name="canvas_compare"),
    path("etl/<code>/runs/<int:run_id>/", pages.run_steps, name="canvas_run_steps"),
    path("etl/<code>/details/", editing.details, name="canvas_details"),
    path("etl/<code>/draft/", editing.save_draft, name="canvas_draft"),
    path("etl/<code>/publish/", editing.publish, name="canvas_publish"),
    path("etl/<code>/run/", editing.run, name="canvas_run"),
    path("etl/<code>/preview/<part>/", previewing.preview, name="canvas_preview"),
    path("etl/<code>/long-previews/<uuid:preview_id>/", previewing.long_preview, name="canvas_long_preview"),
]

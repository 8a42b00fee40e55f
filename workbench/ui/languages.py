"""Choosing a language, and handing its catalogue to the scripts."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils import translation
from django.views import i18n
from django.views.decorators.cache import cache_control

choose = login_not_required(i18n.set_language)


@login_not_required
@cache_control(public=True, max_age=365 * 24 * 3600, immutable=True)
def script_catalogue(request: HttpRequest, language: str) -> HttpResponseBase:
    """Browsers fetch it once: its address changes whenever it does."""
    if language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        return i18n.JavaScriptCatalog.as_view(packages=["workbench"])(request)

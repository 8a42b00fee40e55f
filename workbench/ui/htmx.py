import json
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render, resolve_url
from django.utils.cache import patch_vary_headers
from django.utils.html import format_html
from django_htmx.http import HttpResponseClientRedirect, HttpResponseLocation
from django_htmx.middleware import HtmxDetails


class HtmxRequest(HttpRequest):
    htmx: HtmxDetails


def go_to(request: HtmxRequest, to: Any, *args: Any) -> HttpResponse:
    """A redirect of the whole page, whether or not htmx made the request."""
    return (HttpResponseClientRedirect if request.htmx else HttpResponseRedirect)(resolve_url(to, *args))


def swap_to(to: Any) -> HttpResponse:
    """Like `go_to`, but spares the browser its styles and scripts. The new page must have none of its own."""
    return HttpResponseLocation(
        resolve_url(to),
        source="body",
        target=".frame",
        select=".frame",
        swap="outerHTML",
        headers={"HX-Request": "false"},  # It wants the whole page, as any visitor gets it.
    )


def page_or_part(request: HtmxRequest, page: str, part: str, context: dict[str, Any]) -> HttpResponse:
    return render(request, part if request.htmx else page, context)


def tell_page(event: str, detail: dict[str, Any]) -> HttpResponse:
    """Ends a dialog, and hands what was chosen in it to the page beneath."""
    return HttpResponse(format_html('<p data-event="{}" data-detail="{}"></p>', event, json.dumps(detail)))


def vary_on_htmx(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Pages, parts and redirects share addresses, and Back must not show what htmx was sent."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        patch_vary_headers(response, ["HX-Request"])
        return response

    return middleware


class SignInMiddleware(LoginRequiredMiddleware):
    """When a session has run out, the password form replaces the page, not a part of it."""

    def handle_no_permission(self, request: HtmxRequest, view_func: Callable[..., Any]) -> Any:  # type: ignore[override]
        if request.htmx:
            return HttpResponseClientRedirect(redirect_to_login(request.htmx.current_url_abs_path or "/").url)
        return super().handle_no_permission(request, view_func)

"""/health, /ready and /metrics. Probes ask by IP address and plain HTTP, so these come before every check."""

import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from workbench.monitoring import metrics
from workbench.monitoring.health import readiness

View = Callable[[HttpRequest], HttpResponse]


def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


def ready(request: HttpRequest) -> HttpResponse:
    found = readiness()
    return JsonResponse(found, status=200 if all(found.values()) else 503)


def scrape(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        refusal = "Send TAGLOOM_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(refusal, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(metrics.registry), CONTENT_TYPE_LATEST)


ENDPOINTS = {"/health": health, "/ready": ready, "/metrics": scrape}


def middleware(get_response: View) -> View:
    def answer(request: HttpRequest) -> HttpResponse:
        if endpoint := ENDPOINTS.get(request.path.removesuffix("/")):
            return never_cache(endpoint)(request)
        began = time.perf_counter()
        response = get_response(request)
        metrics.requests.labels(f"{response.status_code // 100}xx").observe(time.perf_counter() - began)
        return response

    return answer

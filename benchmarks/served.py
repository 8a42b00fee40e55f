"""One entity's 50 tags through the API, over HTTP on loopback."""

import json
import random
import sys
import threading
import time
from http.client import HTTPConnection
from statistics import quantiles

from django.core.wsgi import get_wsgi_application
from waitress import create_server

from tags.serving import keys
from tags.serving.models import Key
from workbench.projects.models import Project, User

REQUESTS = 300


def measure(user: User, project: Project, size: int) -> dict[str, float]:
    """Seconds by name. The CPU time is that of both ends."""
    _, secret = keys.make(user, project, "Benchmark", [Key.Ability.TAGS], 1, 10**6)
    server = create_server(get_wsgi_application(), host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    connection = HTTPConnection("127.0.0.1", int(server.effective_port))

    def ask(id: int) -> tuple[float, float]:
        began, cpu_began = time.perf_counter(), time.process_time()
        headers = {"Authorization": f"Bearer {secret}"}
        connection.request("GET", f"/api/v1/entities/customer/{id}/tags", headers=headers)
        answer = json.load(connection.getresponse())
        if len(answer.get("tags", ())) != 50 or answer["tags"]["all_orders_365"] is None:
            sys.exit(f"The answer lacks a tag: {answer}")
        return time.perf_counter() - began, time.process_time() - cpu_began

    first, chance = ask(1)[0], random.Random(1)
    seconds, cpu = zip(*(ask(chance.randint(1, size)) for _ in range(REQUESTS)), strict=True)
    return {
        "API: the first request, which builds the indexes": first,
        "API: one entity's 50 tags, p95": quantiles(seconds, n=20)[-1],
        "API: the same, in CPU time": quantiles(cpu, n=20)[-1],
    }

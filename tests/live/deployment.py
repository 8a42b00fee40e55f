"""An installation as in production: web, workers and beat, each under its own command."""

import json
import subprocess
from collections import defaultdict
from contextlib import suppress
from functools import partial

import requests

from tests.live.site import COMMAND, PATIENCE, free_port, processes, wait_for


def is_web(name):
    return name.startswith("web")


class Deployment:
    """With `nice`, workers have the priority that their systemd unit gives them."""

    def __init__(self, folder, env, nice=False):
        self.nice = ["nice", "-n", "10"] if nice else []
        self.folder, self.running, self.ports = folder, {}, defaultdict(free_port)
        self.port = self.ports["web"]
        self.env = env | {"TAGLOOM_LOG_FORMAT": "json", "TAGLOOM_LOG_LEVEL": "info"}
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for name in self.running:
            self.kill(name)

    def start(self, *names):
        """Each is a command, and may be numbered: `worker 2`."""
        for name in names:
            command = [
                *COMMAND,
                name.split()[0],
                *(["--port", str(self.ports[name])] if is_web(name) else []),
            ]
            command = [*self.nice, *command] if name.startswith("worker") else command
            with (self.folder / f"{name}.log").open("a") as log:
                self.running[name] = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)

    def stop(self, name):
        self.running[name].terminate()
        return self.running[name].wait(PATIENCE)

    def kill(self, name):
        """Returns when all its processes have gone. Celery ends itself once its command has."""
        if self.running[name].poll() is None:
            family = set(self.celery(name))
            self.running[name].kill()
            self.running[name].wait()
            wait_for(lambda: not family & {pid for pid, *_ in processes()}, f"{name} to end")

    def celery(self, name):
        """The ids of its Celery process, which leads their group, and then of that one's pool."""
        now = processes()
        leaders = [pid for pid, parent, _ in now if parent == self.running[name].pid]
        return leaders + [pid for pid, parent, _ in now if parent in leaders]

    def wait_until_started(self):
        """A command refuses to start while its database or broker is away."""
        for name, command in self.running.items():
            if not is_web(name) and command.returncode != 0:
                wait_for(partial(self.celery, name), f"{name} to start")

    @property
    def urls(self):
        return [f"http://127.0.0.1:{port}" for port in self.ports.values()]

    def wait_until_ready(self):
        def is_ready(name, url):
            assert self.running[name].poll() is None, self.text(name)
            with suppress(requests.ConnectionError):
                return self.get("/ready", url).ok

        for name, url in zip(self.ports, self.urls, strict=True):
            wait_for(partial(is_ready, name, url), "the web server")

    def get(self, path, url=None, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.get((url or self.url) + path, timeout=PATIENCE, **options)

    def text(self, name):
        return (self.folder / f"{name}.log").read_text()

    def log(self, name):
        *whole, _ = self.text(name).split("\n")
        return [json.loads(line) for line in whole if line.startswith("{")]

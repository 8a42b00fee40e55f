"""An installation as in production: web, workers and beat, each under its own command."""

import json
import signal
import subprocess
from contextlib import suppress

import requests

from tests.live.site import COMMAND, PATIENCE, free_port, processes, wait_for


class Deployment:
    def __init__(self, folder, env):
        self.folder, self.port, self.running = folder, free_port(), {}
        self.env = env | {"TAGLOOM_LOG_FORMAT": "json", "TAGLOOM_LOG_LEVEL": "info"}
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in self.running:
            self.stop(name, signal.SIGKILL)

    def start(self, *names):
        """Each is a command, and may be numbered: `worker 2`."""
        for name in names:
            command = [*COMMAND, name.split()[0], *(["--port", str(self.port)] if name == "web" else [])]
            with (self.folder / f"{name}.log").open("a") as log:
                self.running[name] = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)

    def stop(self, name, how=signal.SIGTERM):
        self.running[name].send_signal(how)
        return self.running[name].wait(PATIENCE)

    def celery(self, name):
        """The ids of its Celery process, which leads their group, and then of that one's pool."""
        now = processes()
        leaders = [pid for pid, parent, _ in now if parent == self.running[name].pid]
        return leaders + [pid for pid, parent, _ in now if parent in leaders]

    def wait_until_ready(self):
        def is_ready():
            assert self.running["web"].poll() is None, self.text("web")
            with suppress(requests.ConnectionError):
                return self.get("/ready").ok

        wait_for(is_ready, "the web server")

    def get(self, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.get(self.url + path, timeout=PATIENCE, **options)

    def text(self, name):
        return (self.folder / f"{name}.log").read_text()

    def log(self, name):
        return [json.loads(line) for line in self.text(name).splitlines() if line.startswith("{")]

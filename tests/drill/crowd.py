"""Fifty signed-in people, who each open a page, read it for a few seconds, and open another."""

import html
import random
import re
import threading
import time
from collections import namedtuple
from contextlib import contextmanager

import requests
from django.conf import settings
from django.test import Client
from django.urls import reverse

from scheduling.registry import KINDS
from tests.live.site import PATIENCE
from workbench.projects import services
from workbench.projects.accounts import site_administrator
from workbench.projects.models import Project, Role, User

PEOPLE = 50
READING_SECONDS = (4, 12)
LISTS = {"project", "datasets", "runs", "run_list", "run_graph", "run_timeline"}
LISTS |= {kind.list_view for kind in KINDS.values() if kind.computes}
FETCHED_AT_ONCE = re.compile(r'hx-get="([^"]+)" hx-trigger="load"')

Visit = namedtuple("Visit", "path status seconds is_part")


class Crowd:
    def __init__(self, urls, code):
        project, admin = Project.objects.get(code=code), site_administrator()
        self.visits, self.cookies = [], []
        self._waiting, self._lock = dict.fromkeys(urls, 0), threading.Lock()
        self.paths = [reverse(name, args=[code]) for name in sorted(LISTS)] + ["/search/?q=sales", "/inbox/"]
        self.paths += [each.get_absolute_url() for each in (*project.jobs.all(), *project.datasets.all())]
        for number in range(PEOPLE):
            user = User.objects.create_user(f"person{number}")
            services.set_role(admin, project, user, Role.DEVELOPER)
            (client := Client()).force_login(user, "django.contrib.auth.backends.ModelBackend")
            self.cookies.append({settings.SESSION_COOKIE_NAME: client.session.session_key})

    def add_runs(self, runs):
        self.paths += [run.get_absolute_url() for run in runs]

    def _open(self, number, path):
        """The page, and then the parts that it fetches as soon as it is shown."""
        with requests.Session() as session:
            session.trust_env = False
            session.cookies.update(self.cookies[number])
            page, text = self._get(session, path, is_part=False)
            session.headers["HX-Request"] = "true"
            parts = map(html.unescape, FETCHED_AT_ONCE.findall(text))
            return [page, *(self._get(session, part, is_part=True)[0] for part in parts)]

    def _get(self, session, path, is_part):
        began, text = time.perf_counter(), ""
        try:
            with self._server() as url:
                answer = session.get(url + path, timeout=PATIENCE)
            status, text = "signed out" if "/sign-in/" in answer.url else answer.status_code, answer.text
        except requests.RequestException as error:
            status = type(error).__name__
        return Visit(path, status, round(time.perf_counter() - began, 3), is_part), text

    @contextmanager
    def _server(self):
        """The least busy, and of equals each in turn, as the nginx example chooses."""
        with self._lock:
            url = min(self._waiting, key=self._waiting.get)
            self._waiting[url] = self._waiting.pop(url) + 1
        try:
            yield url
        finally:
            with self._lock:
                self._waiting[url] -= 1

    def tour(self, pages=None):
        """One person opens every page. A server's first answers pay for its imports and templates."""
        paths = [path for path in self.paths[:pages] for _ in self._waiting]
        return [visit for path in paths for visit in self._open(0, path)]

    @contextmanager
    def browsing(self, once):
        done = threading.Event()

        def browse(number):
            chance = random.Random(number)
            done.wait(chance.uniform(0, sum(READING_SECONDS) / 2))
            self.visits.extend(self._open(number, self.paths[number % len(self.paths)]))
            while not (once or done.wait(chance.uniform(*READING_SECONDS))):
                self.visits.extend(self._open(number, chance.choice(self.paths)))

        people = [threading.Thread(target=browse, args=[number], daemon=True) for number in range(PEOPLE)]
        for person in people:
            person.start()
        try:
            yield
        finally:
            done.set()
        for person in people:
            person.join()

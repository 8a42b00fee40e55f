"""Fifty signed-in people, who each open a page, read it for a few seconds, and open another."""

import random
import threading
import time
from collections import namedtuple
from contextlib import contextmanager

import requests
from django.conf import settings
from django.test import Client
from django.urls import reverse

from workbench.projects import services
from workbench.projects.accounts import site_administrator
from workbench.projects.models import Project, Role, User

PEOPLE = 50
READING_SECONDS = (2, 8)
LISTS = ("project", "datasets", "runs", "run_list", "run_graph", "canvases", "offline_datasets", "tags")

Visit = namedtuple("Visit", "path status seconds")


class Crowd:
    def __init__(self, url, code):
        project, admin = Project.objects.get(code=code), site_administrator()
        self.url, self.visits, self.cookies = url, [], []
        self.paths = [reverse(name, args=[code]) for name in LISTS] + ["/search/?q=sales", "/inbox/"]
        self.paths += [each.get_absolute_url() for each in (*project.jobs.all(), *project.datasets.all())]
        for number in range(PEOPLE):
            user = User.objects.create_user(f"person{number}")
            services.set_role(admin, project, user, Role.DEVELOPER)
            (client := Client()).force_login(user, "django.contrib.auth.backends.ModelBackend")
            self.cookies.append({settings.SESSION_COOKIE_NAME: client.session.session_key})

    def _open(self, number, path):
        began = time.perf_counter()
        try:
            with requests.Session() as session:
                session.trust_env = False
                session.cookies.update(self.cookies[number])
                answer = session.get(self.url + path, timeout=60)
            status = "signed out" if "/sign-in/" in answer.url else answer.status_code
        except requests.RequestException as error:
            status = type(error).__name__
        return Visit(path, status, time.perf_counter() - began)

    def tour(self):
        """One person opens every page. A server's first answers pay for its imports and templates."""
        return [self._open(0, path) for path in self.paths]

    @contextmanager
    def browsing(self):
        done = threading.Event()

        def browse(number):
            chance = random.Random(number)
            done.wait(chance.uniform(0, sum(READING_SECONDS) / 2))
            self.visits.append(self._open(number, self.paths[number % len(self.paths)]))
            while not done.wait(chance.uniform(*READING_SECONDS)):
                self.visits.append(self._open(number, chance.choice(self.paths)))

        people = [threading.Thread(target=browse, args=[number]) for number in range(PEOPLE)]
        for person in people:
            person.start()
        try:
            yield
        finally:
            done.set()
            for person in people:
                person.join()

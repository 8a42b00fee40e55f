import pytest
from django.test import Client

from tags.serving import keys
from tags.serving.models import Key


@pytest.fixture
def call(shop):
    """A function that asks the API with a new key, and gives the status and the JSON."""

    def with_key(user=shop.user, abilities=Key.Ability.values, per_minute=1000, jobs=()):
        key, secret = keys.make(user, shop.project, "Mail", abilities, 30, per_minute, jobs)
        client = Client(headers={"Authorization": f"Bearer {secret}"}, enforce_csrf_checks=True)

        def ask(path, body=None, **query):
            url = f"/api/v1/{path}"
            ask.last = client.get(url, query) if body is None else client.post(url, body, "application/json")
            return ask.last.status_code, ask.last.json()

        ask.key, ask.client = key, client
        return ask

    return with_key

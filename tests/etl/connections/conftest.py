"""An empty database on a real server for each test, and a connection to it."""

from dataclasses import dataclass

import pytest

from etl.connections import managing
from etl.connections.drivers import connect
from etl.connections.models import Connection
from tests.servers import PASSWORD, USER, Server
from tests.workshop import Workshop
from workbench.projects.models import User
from workbench.ui.budgets import work_budget


@dataclass
class Outside:
    server: Server
    connection: Connection
    administrator: User
    shop: Workshop

    def execute(self, *statements):
        return self.server.execute(*statements)

    def change(self, password="", **values):
        managing.save(self.administrator, self.connection, password, **values)

    def grant(self, right, *tables):
        if right != "read":
            self.change(writable=True)
        managing.grant(
            self.administrator, self.connection, self.shop.project, right, self.server.schema, tables
        )
        return self.connection.grants.latest("pk")

    def table(self, name, **more):
        return {"connection": self.connection.code, "schema": self.server.schema, "name": name} | more

    def tables(self):
        with connect(self.connection, work_budget()) as session:
            return list(session.tables(self.server.schema))

    def sync(self, name="t", **changes):
        """Grants a table, and publishes the sync `copy` of all its columns."""
        self.grant("read", name)
        with connect(self.connection, work_budget()) as session:
            columns = session.describe(self.server.schema, name).columns.values()
        picked = {column.name: str(column.type) for column in columns}
        data = {"kind": "sync", "code": "copy", "table": self.table(name), "columns": picked} | changes
        self.shop.publish(data)
        return data

    def synced(self, **options):
        run = self.shop.run("copy", **options)
        assert run.state == "succeeded", run.error
        return self.shop.rows("copy")


def _outside(server, administrator, shop):
    server = server.emptied()
    address = {"engine": server.engine, "host": "127.0.0.1", "port": server.port, "database": server.database}
    named = {"code": server.engine, "name": "Outside", "username": USER, "zone": "UTC"}
    return Outside(
        server, managing.save(administrator, Connection(), PASSWORD, **address, **named), administrator, shop
    )


@pytest.fixture
def pg(postgresql, administrator, shop):
    return _outside(postgresql, administrator, shop)


@pytest.fixture
def maria(mariadb, administrator, shop):
    return _outside(mariadb, administrator, shop)


@pytest.fixture(params=["pg", "maria"])
def outside(request, db):
    return request.getfixturevalue(request.param)

"""One site that has an object of every kind. All its names are hostile, and its rows hold markers."""

from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from etl import tasks as etl_tasks
from etl.canvas import long_previews
from etl.canvas.previews import Question
from etl.connections import managing
from etl.connections.models import Connection
from etl.folders import approval
from etl.folders.models import ApprovedFolder
from etl.sql import trials as sql_trials
from scheduling import backfills, deleting, errands, global_parameters, jobs, tasks
from scheduling.alerts import deliveries, watching, webhooks
from scheduling.alerts.models import Delivery, Notice, Webhook
from scheduling.calendars import editing as calendars
from scheduling.compute import managing as computing
from scheduling.compute.models import ComputeSource
from scheduling.logical.models import Section, SubjectArea
from scheduling.models import Backfill, GlobalParameter, Run
from scheduling.submitting import reviews
from scheduling.workflows import trials
from tags.effects import tasks as effect_tasks
from tags.effects.models import LongEffect
from tags.serving import keys
from tags.serving.models import Key
from tests.workshop import DAY, Workshop, activity, audience, canvas, daily, definition, entity, tag, workflow
from workbench.catalog import long_exports, lookups, reading, uploads
from workbench.catalog import tasks as catalog_tasks
from workbench.catalog.checks.definitions import RuleDefinition
from workbench.catalog.checks.rules import save_rule
from workbench.catalog.models import BinEntry
from workbench.catalog.orders import LoadOrder
from workbench.engine.conditions import parse_condition
from workbench.keeping.erasure import orders
from workbench.projects import access, groups, services
from workbench.projects.access import Action
from workbench.projects.limits import Limits
from workbench.projects.models import Message, Role, User
from workbench.projects.permissions import requests
from workbench.projects.permissions.wants import Want, request_url
from workbench.signin import invitations

HOSTILE = "=1+1</script><script>x\"'; --"
QUOTED = "'{}'".format(HOSTILE.replace("'", "''"))
IN_A_ROW, IN_A_COLUMN, IN_A_CONDITION, PERMITTED = "987654", "hushhush", "nowhere-at-all", "424242"
"""The partner may read the rows of customer 1 alone, and not the field `secret`."""
PASSWORD = "open-sesame"
_CELL = '"{}"'.format(HOSTILE.replace('"', '""'))
ORDERS = f"""customer,day,amount,region,secret,{_CELL}
2,2024-03-10,{IN_A_ROW},west {IN_A_ROW},{IN_A_COLUMN},1
1,2024-03-09,{PERMITTED},{_CELL},{IN_A_COLUMN},2
1,2024-03-01,5,{_CELL},{IN_A_COLUMN},3
"""
GRANTED = ["customer", "day", "amount", "region", HOSTILE]
NAMED = {"name": HOSTILE, "description": HOSTILE}
PARTS = ("template", "function", "resource")
PEOPLE = ("outsider", "visitor", "partner", "teammate", "owner", "administrator")


class World:
    """The project `shop`, and `partner`, whose jobs have the same codes and read a part of `shop.orders`.

    `known` has, by project, the keys that routes need.
    """

    def __init__(self, folder, receiver_url, closed_port):
        self.people = {
            name: User.objects.create_user(
                name,
                f"{name}@example.test",
                PASSWORD,
                first_name=HOSTILE,
                is_superuser=name == "administrator",
            )
            for name in PEOPLE
        }
        vars(self).update(self.people)
        self.shop, self.theirs, self.elsewhere = (
            Workshop(services.create_project(user, code, **NAMED), user, folder)
            for code, user in (("shop", self.owner), ("partner", self.partner), ("other", self.outsider))
        )
        for user in (self.visitor, self.partner, self.teammate):
            role = Role.DEVELOPER if user == self.teammate else Role.VISITOR
            services.set_role(self.owner, self.shop.project, user, role)
        self.table = self.shop.load(ORDERS, name=HOSTILE)
        common = self._site(folder, receiver_url, closed_port) | self._grants()
        self.known = {
            "shop": common | self._jobs(self.shop, "orders", self.teammate) | self._rest(self.shop),
            "partner": common | self._jobs(self.theirs, "shop.orders", self.partner),
        }
        self.known["shop"] |= self._accounts()
        self._alert()
        self.secrets = {name: self._key(user)[1] for name, user in self.people.items()}

    def _key(self, user):
        own = {self.outsider: self.elsewhere, self.partner: self.theirs}.get(user, self.shop)
        return keys.make(user, own.project, HOSTILE, Key.Ability.values, 30, 1000)

    def _site(self, folder, receiver_url, closed_port):
        boss, project = self.administrator, self.shop.project
        server = {"engine": "postgresql", "host": "127.0.0.1", "port": closed_port, "zone": "UTC"}
        named = {"code": "crm", "name": HOSTILE, "database": HOSTILE, "username": HOSTILE}
        self.connection = managing.save(boss, Connection(), PASSWORD, **server, **named)
        managing.grant(boss, self.connection, project, "read", HOSTILE, [HOSTILE])
        (inbox := folder / "inbox").mkdir()
        approval.approve(boss, ApprovedFolder(code="inbox", name=HOSTILE, path=str(inbox)), [project])
        self.webhook = Webhook()
        webhooks.save(
            boss, self.webhook, code="pager", name=HOSTILE, address=receiver_url, projects=[project]
        )
        calendars.create(boss, "office", calendars.Settings(HOSTILE, DAY, DAY + timedelta(6), "", [6, 7]))
        calendars.set_label(boss, "office", DAY, HOSTILE, "")
        global_parameters.save(boss, parameter := GlobalParameter(), "motto", HOSTILE, HOSTILE)
        lake = {"code": "lake", "name": HOSTILE, "address": f"sc://localhost:{closed_port}"}
        self.source = computing.save(boss, ComputeSource(), PASSWORD, **lake, data_path=f"/{HOSTILE}")
        computing.bind(boss, self.source, services.create_project(boss, "large", name=HOSTILE))
        return {
            "parameter": parameter.pk,
            "table_grant": self.connection.grants.get().pk,
            "binding": self.source.bindings.get().pk,
        }

    def _grants(self):
        tests = [
            {"field": "customer", "op": "eq", "value": 1},
            {"field": "region", "op": "not_in", "value": [IN_A_CONDITION, f"{HOSTILE}!"]},
        ]
        limits = Limits.of(GRANTED, parse_condition({"all": tests}))
        for account in (self.partner, self.theirs.project.service_account):
            access.grant(self.owner, self.table, account, Action.READ, limits)
        want = Want(self.table, Action.OWN)
        self.wants = dict(parse_qsl(urlsplit(request_url([want])).query))
        asked = requests.ask(self.teammate, want, HOSTILE, None)
        return {"request": asked.pk, "message_id": Message.objects.get(user=self.owner).pk}

    def _jobs(self, shop, source, maker):
        fields = {"id": "fields", "op": "select", "fields": [{"field": name} for name in GRANTED]}
        notes = [{"id": "note", "text": HOSTILE}]
        alerts = {"notify": ["visitor", "partner"], "webhooks": ["pager"]} if shop is self.shop else {}
        script = {"kind": "sql", "parameters": {"p": HOSTILE}}
        for each in (
            activity(source=source),
            tag(),
            entity(),
            audience(),
            canvas(fields, source=source, notes=notes),
            canvas(fields, source=source, code="copy", into="copied"),
            workflow(daily(etl="copy", **NAMED)),
            script | {"code": "script", "sql": f"SELECT {QUOTED} AS words, amount FROM {source}"},
            # It fails on the first value that it meets, and quotes it.
            script | {"code": "broken", "sql": f"SELECT region::INTEGER FROM {source}", "alerts": alerts},
        ):
            shop.publish(each | NAMED)
        codes = ("activity", "buyers", "clean", "nightly")
        ran = {code: shop.run(code) for code in codes} | {"broken": shop.queue("broken")}
        # As a worker runs it, which writes to the server's log.
        tasks.execute_run(ran["broken"].pk)
        ran["broken"].refresh_from_db()
        assert [run.state for run in ran.values()] == [*["succeeded"] * 4, "failed"], ran
        steps = backfills.plan(shop.user, shop.job(), DAY, DAY, downstream=False)
        return self._private(shop.by(maker), canvas(fields, source=source, **NAMED)) | {
            "run_id": ran["broken"].pk,
            "canvas_run": ran["clean"].pk,
            "workflow_run": ran["nightly"].pk,
            "write": shop.dataset("history").versions.latest("pk").pk,
            "backfill_id": backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL).pk,
            "user_id": shop.user.pk,
        }

    def _private(self, shop, changed):
        """What one person has asked for, with the workers' answers."""
        user, day = shop.user, {"business_date": DAY}
        file = SimpleUploadedFile(f"{HOSTILE.replace('/', '')}.csv", f"{_CELL}\n{_CELL}\n".encode())
        upload = uploads.receive(user, shop.project, file, LoadOrder())
        table = self.table if user == self.teammate else shop.dataset("sales")
        export = long_exports.request_export(user, reading.read(user, table), "xlsx", names=False)
        preview = long_previews.start(user, shop.job("clean"), Question.parse(day | {"node": "out"}))
        tried = [
            module.start(user, job, trials.Question.parse(day | {"definition": job.published.data}))
            for module, job in ((trials, shop.job("nightly")), (sql_trials, shop.job("script")))
        ]
        lower = audience(when={"field": "spend", "op": "lt", "value": 0})
        effect = errands.start(LongEffect, user, shop.job("buyers"), lower)
        work = {
            "upload_id": (upload, catalog_tasks.work_on_upload),
            "export_id": (export, catalog_tasks.work_on_export),
            "preview_id": (preview, etl_tasks.finish_preview),
            "workflow_trial": (tried[0], tasks.try_workflow),
            "sql_trial": (tried[1], etl_tasks.try_sql),
            "effect_id": (effect, effect_tasks.measure_effect),
        }
        for made, task in work.values():
            task(str(made.pk))
        return {key: made.pk for key, (made, _) in work.items()} | {
            "review_id": reviews.ask(shop.submit(changed, ask=True), [""]).pk,
            "proposal_id": shop.submit(lower | NAMED, ask=True).pk,
            "key_id": self._key(user)[0].pk,
        }

    def _rest(self, shop):
        for kind in PARTS:
            sql = f"{'SELECT ' * (kind != 'function')}{QUOTED}"
            shop.publish({"kind": kind, "code": f"a_{kind}", "sql": sql} | NAMED)
        outside = {"connection": "crm", "schema": HOSTILE, "name": HOSTILE}
        for draft in (
            {"kind": "sync", "code": "synced", "table": outside, "columns": {HOSTILE: "text"}},
            {
                "kind": "folder_load",
                "code": "fetch",
                "folder": "inbox",
                "table": "orders",
                "pattern": "<script>x",
            },
        ):
            jobs.save_draft(shop.user, shop.project, definition(draft | NAMED), jobs.NEW)
        shop.publish({"kind": "delivery", "code": "sent", "source": "orders", "email": ["owner"]} | NAMED)
        filed = {"kind": "logical", "section": "retail", "subject_area": "sales", "type": "fact"}
        shop.publish(filed | NAMED | {"code": "facts", "source": "orders", "fields": {"amount": HOSTILE}})
        for model in (Section, SubjectArea):
            model.objects.update(name=HOSTILE)
        plans = {"kind": "lookup", "code": "plans", "type": "integer", "codes": {1: HOSTILE}} | NAMED
        lookups.save_lookup(shop.user, shop.project, lookups.LookupDefinition.parse(plans))
        rule = RuleDefinition.parse({"check": "allowed_values", "field": "region", "values": [HOSTILE]})
        assert shop.run("sent").state == "succeeded"
        deleting.delete_table(shop.user, shop.load("n\n1\n", "deleted", name=HOSTILE))
        return {
            "entry_id": BinEntry.objects.get().pk,
            "erasure_id": orders.request(self.administrator, shop.project, "customer", "77", HOSTILE).pk,
            "rule_id": save_rule(shop.user, self.table, rule).pk,
            "version_id": self.table.versions.get().pk,
        }

    def _accounts(self):
        boss = self.administrator
        group = groups.save(boss, Group(), HOSTILE, [self.visitor])
        groups.set_role(boss, group, self.shop.project, Role.VISITOR)
        path = invitations.invite(boss, "=1+1'--@example.test", self.shop.project, Role.VISITOR, [group])
        self.visitor.identities.create(issuer=HOSTILE, subject=HOSTILE)
        return {"group": group.pk, "invitation": path.split("/")[-2]}

    def _alert(self):
        """Only scheduled runs are told of by mail."""
        Run.objects.filter(state="failed").update(trigger="schedule", planned_at=timezone.now())
        watching.watch(timezone.now())
        for delivery in Delivery.objects.all():
            deliveries.deliver(delivery.pk)
        self.known["shop"]["notice_id"] = Notice.objects.get(user=self.visitor).pk

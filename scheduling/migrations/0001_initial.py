import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import scheduling.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("projects", "0002_terms_of_grants"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="GlobalParameter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64, unique=True)),
                ("value", models.TextField(blank=True)),
                ("description", models.TextField(blank=True)),
                (
                    "restricted",
                    models.BooleanField(default=False, help_text="Only those who are granted it may use it."),
                ),
                (
                    "needs_review",
                    models.BooleanField(default=False, help_text="A job that uses it needs a code review."),
                ),
                (
                    "reviewers",
                    models.ManyToManyField(
                        help_text="With none, site administrators.",
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
                "default_permissions": ("read",),
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=64)),
                ("description", models.TextField(blank=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("kind_name", models.CharField(max_length=32, verbose_name="kind")),
                (
                    "stamp",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts saves, so that none overwrites another."
                    ),
                ),
                (
                    "scheduled_until",
                    models.DateTimeField(help_text="Runs exist for its planned times up to this.", null=True),
                ),
                ("next_run_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "planned_zone",
                    models.CharField(
                        blank=True, help_text="The zone that gave `next_run_at`.", max_length=64
                    ),
                ),
                (
                    "seen_version",
                    models.BigIntegerField(
                        help_text="If it follows its inputs, the last commit seen.", null=True
                    ),
                ),
                (
                    "follows",
                    models.ForeignKey(
                        help_text="The workflow that runs it.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="followers",
                        to="scheduling.job",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "paused_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": ("view", "write", "own"),
            },
        ),
        migrations.CreateModel(
            name="Backfill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[("backfill", "Backfill"), ("rerun", "Rerun"), ("repair", "Repair")],
                        max_length=16,
                    ),
                ),
                ("first", models.DateField()),
                ("last", models.DateField()),
                ("dates_at_once", models.PositiveSmallIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "requested_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="backfills",
                        to="scheduling.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workflow",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", scheduling.fields.OrderedJSONField()),
                ("saved_at", models.DateTimeField(auto_now=True)),
                ("number", models.PositiveIntegerField()),
                ("comment", models.CharField(blank=True, max_length=128)),
                (
                    "receives",
                    models.JSONField(default=dict, help_text="Who passes each of its cross-node parameters."),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="scheduling.job",
                    ),
                ),
                ("pins", models.ManyToManyField(related_name="+", to="scheduling.revision")),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="published",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="scheduling.revision",
            ),
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", scheduling.fields.OrderedJSONField()),
                ("saved_at", models.DateTimeField(auto_now=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="draft", to="scheduling.job"
                    ),
                ),
                (
                    "base",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scheduling.revision",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("business_date", models.DateField()),
                (
                    "planned_at",
                    models.DateTimeField(
                        help_text="The planned time that it covers, if the job has any.", null=True
                    ),
                ),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("schedule", "Schedule"),
                            ("data", "New data"),
                            ("manual", "Manual"),
                            ("backfill", "Backfill"),
                            ("workflow", "Workflow"),
                        ],
                        default="manual",
                        max_length=16,
                    ),
                ),
                ("type", models.CharField(default="normal", max_length=16)),
                (
                    "node",
                    models.CharField(blank=True, help_text="Its id in the parent's workflow.", max_length=64),
                ),
                (
                    "set_aside",
                    models.BooleanField(
                        default=False, help_text="Its workflow was resumed, and runs it anew."
                    ),
                ),
                (
                    "delegated",
                    models.BooleanField(
                        default=False, help_text="Its nodes do the work, so it holds no worker."
                    ),
                ),
                (
                    "limit",
                    models.PositiveIntegerField(help_text="Its node's timeout, in seconds.", null=True),
                ),
                ("parameters", models.JSONField(default=dict)),
                (
                    "passed",
                    models.JSONField(
                        default=dict, help_text="The cross-node parameters that it gave a value."
                    ),
                ),
                (
                    "received",
                    models.JSONField(default=dict, help_text="Each one's value, and the run that passed it."),
                ),
                (
                    "asked_engine",
                    models.CharField(blank=True, help_text="If empty, Tagloom chooses.", max_length=16),
                ),
                ("engine", models.CharField(default="pandas", max_length=16)),
                ("engine_reason", models.CharField(blank=True, max_length=16)),
                (
                    "insist",
                    models.BooleanField(
                        default=False, help_text="It may write over the rows of a later date."
                    ),
                ),
                (
                    "foreground",
                    models.BooleanField(
                        default=False, help_text="A command executes it, and no worker is sent."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("paused", "Paused"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("skipped", "Skipped"),
                            ("superseded", "Superseded"),
                        ],
                        default="waiting",
                        max_length=16,
                    ),
                ),
                (
                    "note",
                    models.TextField(
                        blank=True,
                        help_text="Why it is paused, was skipped or did no work. It quotes no data.",
                    ),
                ),
                (
                    "paused_with_job",
                    models.BooleanField(default=False, help_text="If it is paused, it resumes with its job."),
                ),
                (
                    "look_at",
                    models.DateTimeField(help_text="When to ask again whether it may be queued.", null=True),
                ),
                ("not_before", models.DateTimeField(help_text="The end of a retry's wait.", null=True)),
                ("hold", models.TextField(blank=True, help_text="What its source lacks.")),
                (
                    "held_version",
                    models.BigIntegerField(default=0, help_text="A commit after this may end the hold."),
                ),
                (
                    "waived",
                    models.BooleanField(default=False, help_text="Someone let it go on without that data."),
                ),
                (
                    "sent_at",
                    models.DateTimeField(
                        help_text="When it was given a place, and a worker was woken.", null=True
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="Only the attempt with this number may finish it."
                    ),
                ),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("deaths", models.PositiveSmallIntegerField(default=0)),
                (
                    "heartbeat_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When it was last sent or heard from."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                ("timed_out", models.BooleanField(default=False)),
                (
                    "steps",
                    models.JSONField(default=dict, help_text="Each node's rows and seconds, or its error."),
                ),
                (
                    "usage",
                    models.JSONField(
                        default=dict, help_text="Its memory allowance, and what each step cost."
                    ),
                ),
                (
                    "undone",
                    models.BooleanField(default=False, help_text="A restore has dropped what it wrote."),
                ),
                (
                    "follows_date",
                    models.BooleanField(default=False, help_text="Another date would have given other rows."),
                ),
                (
                    "gave_way_to",
                    models.DateField(help_text="If superseded, the date of the rows that stayed.", null=True),
                ),
                (
                    "backfill",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="scheduling.backfill",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="scheduling.job"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="scheduling.run",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="scheduling.revision",
                    ),
                ),
                ("written", models.ManyToManyField(related_name="runs", to="catalog.version")),
            ],
        ),
        migrations.CreateModel(
            name="LogSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "limits",
                    models.JSONField(default=dict, help_text="The part of it that the attempt could read."),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="log_sources",
                        to="scheduling.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LogLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="log", to="scheduling.run"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="RunInput",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="inputs",
                        to="scheduling.run",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("question", scheduling.fields.OrderedJSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("working", "Working"), ("done", "Done")],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("heartbeat_at", models.DateTimeField(auto_now_add=True)),
                (
                    "read",
                    models.JSONField(
                        default=list, help_text="The ids of the datasets whose rows the answer shows."
                    ),
                ),
                ("answer", models.JSONField(default=dict)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="scheduling.job"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="UnsavedForm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.CharField(max_length=300)),
                ("values", models.TextField()),
                ("saved_at", models.DateTimeField(auto_now=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scheduling.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dependency",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cycle", models.CharField(max_length=16)),
                ("policy", models.CharField(max_length=16)),
                ("enabled", models.BooleanField()),
                ("automatic", models.BooleanField(help_text="The job reads what the upstream writes.")),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dependencies",
                        to="scheduling.job",
                    ),
                ),
                (
                    "upstream",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dependents",
                        to="scheduling.job",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("job", "upstream"), name="one_dependency_per_upstream")
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("writes", models.BooleanField()),
                (
                    "declares",
                    models.BooleanField(
                        default=False, help_text="The dataset is the job's own, and goes with it."
                    ),
                ),
                (
                    "limits",
                    models.JSONField(
                        default=dict,
                        help_text="At submission, the rows that its runs could read, and its submitter's fields.",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="links",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="scheduling.job"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("job", "dataset", "writes"), name="one_link_each_way")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("job", "number"), name="one_revision_per_number"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("project", "code"), name="one_job_per_code"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state", "look_at"], name="scheduling__state_b6bec3_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["state", "finished_at"], name="scheduling__state_964bd8_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["job", "business_date"], name="scheduling__job_id_5af7e9_idx"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("trigger", "schedule")),
                fields=("job", "planned_at"),
                name="one_run_per_planned_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("set_aside", False)), fields=("parent", "node"), name="one_run_per_node"
            ),
        ),
        migrations.AddConstraint(
            model_name="unsavedform",
            constraint=models.UniqueConstraint(fields=("user", "path"), name="one_unsaved_form_per_page"),
        ),
    ]

import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import scheduling.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("scheduling", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Canvas",
            fields=[],
            options={
                "verbose_name": "Smart ETL",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="SqlFunction",
            fields=[],
            options={
                "verbose_name": "function",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="SqlNode",
            fields=[],
            options={
                "verbose_name": "SQL node",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="SqlResource",
            fields=[],
            options={
                "verbose_name": "resource",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="SqlTemplate",
            fields=[],
            options={
                "verbose_name": "code template",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="LongPreview",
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
            name="SqlTrial",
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
    ]

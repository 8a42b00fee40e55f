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
            name="LongEffect",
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

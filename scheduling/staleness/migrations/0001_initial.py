import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("scheduling", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Watch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seen_version", models.BigIntegerField(default=0)),
                (
                    "gaps",
                    models.JSONField(
                        default=list, help_text="Ids below that, which a slow transaction may yet commit."
                    ),
                ),
                (
                    "turn",
                    models.BigIntegerField(
                        default=0, help_text="Only the worker that was given this may go on."
                    ),
                ),
                (
                    "heartbeat_at",
                    models.DateTimeField(help_text="Set while a worker is sent for, or at work.", null=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("marked_at", models.DateTimeField()),
                (
                    "repairable",
                    models.BooleanField(
                        default=False,
                        help_text="An automatic repair would mend it, and none was tried for this change.",
                    ),
                ),
                (
                    "dismissed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "repair",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="scheduling.backfill",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        help_text="It computed the rows.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scheduling.run",
                    ),
                ),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stale_mark",
                        to="catalog.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Cause",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("days", "Days"), ("rewritten", "Rewritten"), ("stale", "Stale")],
                        max_length=16,
                    ),
                ),
                (
                    "changes",
                    models.JSONField(default=dict, help_text="For each day that differs, a digest of how."),
                ),
                (
                    "removed",
                    models.JSONField(default=list, help_text="Those of the days that have no rows any more."),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.dataset"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        help_text="It made the change, or is itself stale.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.version",
                    ),
                ),
                (
                    "mark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="causes",
                        to="staleness.mark",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due_at", models.DateTimeField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "recipe",
                    models.CharField(
                        help_text="A digest of the fields, date field and format.", max_length=64
                    ),
                ),
                (
                    "days",
                    models.JSONField(
                        help_text="For each day, its number of rows and the sum of their hashes."
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.storedfile"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("file", "recipe"), name="one_fingerprint_per_recipe")
                ],
            },
        ),
    ]

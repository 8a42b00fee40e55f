import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        ("projects", "0002_terms_of_grants"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entity_type", models.CharField(max_length=64)),
                (
                    "digest",
                    models.CharField(
                        blank=True, help_text="Of the ID. Empty once it is lifted.", max_length=32
                    ),
                ),
                (
                    "seal",
                    models.CharField(
                        help_text="The digest of nothing, which shows a changed key.", max_length=32
                    ),
                ),
                (
                    "is_repeat",
                    models.BooleanField(
                        default=False, help_text="It has no ID, and erases all earlier ones."
                    ),
                ),
                ("reference", models.CharField(blank=True, max_length=128)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("working", "Working"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "turn",
                    models.PositiveIntegerField(
                        default=0, help_text="Only the worker that has this may go on."
                    ),
                ),
                ("heartbeat_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "changed",
                    models.JSONField(
                        default=dict, help_text="By dataset: its name, and the rows and versions."
                    ),
                ),
                (
                    "traces",
                    models.JSONField(default=dict, help_text="How many of each other kind of thing went."),
                ),
                ("unreached", models.JSONField(default=list, help_text="A `reach.Gap` for each.")),
                (
                    "leftovers",
                    models.JSONField(
                        default=list, help_text="Replaced files that work under way may still read."
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="erasures",
                        to="projects.project",
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="IdField",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("entity_type", models.CharField(max_length=64)),
                ("marked_at", models.DateTimeField(auto_now=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="id_fields",
                        to="catalog.dataset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("dataset", "name"), name="one_mark_per_field")
                ],
            },
        ),
    ]

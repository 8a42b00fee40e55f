import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_terms_of_grants"),
        ("scheduling", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=64)),
                (
                    "engine",
                    models.CharField(
                        choices=[("postgresql", "PostgreSQL"), ("mysql", "MySQL or MariaDB")], max_length=16
                    ),
                ),
                ("host", models.CharField(max_length=255)),
                ("port", models.PositiveIntegerField()),
                ("database", models.CharField(max_length=128)),
                ("username", models.CharField(max_length=128)),
                ("sealed_password", models.TextField(editable=False)),
                ("verifies_tls", models.BooleanField(default=False)),
                (
                    "zone",
                    models.CharField(
                        help_text="That of the times that it holds with none.",
                        max_length=64,
                        verbose_name="time zone",
                    ),
                ),
                ("writable", models.BooleanField(default=False)),
                (
                    "moved_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="What was read before this came from another place or zone.",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "code"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[],
            options={
                "verbose_name_plural": "deliveries",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="Sync",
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
            name="SentLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("username", models.CharField(max_length=150)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="scheduling.run"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "username"), name="one_link_per_run")],
            },
        ),
        migrations.CreateModel(
            name="Shipment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("schema", models.CharField(max_length=128)),
                ("table", models.CharField(max_length=128)),
                (
                    "business_date",
                    models.DateField(help_text="Unset if every date would give the same rows.", null=True),
                ),
                (
                    "version",
                    models.BigIntegerField(
                        help_text="The id of what it read. A newer one's is greater.", null=True
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shipments",
                        to="connections.connection",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="scheduling.job",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["connection", "schema", "table"], name="shipments_by_table")
                ],
            },
        ),
        migrations.CreateModel(
            name="TableGrant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "right",
                    models.CharField(
                        choices=[("read", "Read"), ("write", "Deliver to"), ("create", "Create tables in")],
                        max_length=8,
                    ),
                ),
                ("schema", models.CharField(max_length=128)),
                (
                    "table",
                    models.CharField(
                        blank=True, help_text="Empty for the right to create tables.", max_length=128
                    ),
                ),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="connections.connection",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="table_grants",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "ordering": ["connection__name", "schema", "table", "right"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("connection", "project", "right", "schema", "table"), name="one_table_grant"
                    )
                ],
            },
        ),
    ]

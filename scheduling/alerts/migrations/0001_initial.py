import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import scheduling.alerts.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_terms_of_grants"),
        ("scheduling", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Deadline",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="scheduling.run",
                    ),
                ),
                ("look_at", models.DateTimeField(db_index=True)),
                (
                    "extended",
                    models.BooleanField(default=False, help_text="It got new time after being held up."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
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
                        choices=[
                            ("failed", "Failed"),
                            ("timed_out", "Timed out"),
                            ("late", "Late"),
                            ("held", "Missing data"),
                            ("blocking", "Blocking"),
                        ],
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField()),
                ("held_up", models.ManyToManyField(related_name="blocking_alerts", to="scheduling.run")),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="scheduling.job"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        help_text="The first that it struck.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scheduling.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=64)),
                ("address", models.CharField(max_length=2000)),
                ("salt", models.CharField(default=scheduling.alerts.models.new_salt, max_length=32)),
                ("projects", models.ManyToManyField(related_name="webhooks", to="projects.project")),
            ],
            options={
                "ordering": ["name", "code"],
            },
        ),
        migrations.CreateModel(
            name="Incident",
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
                        choices=[
                            ("failed", "Failed"),
                            ("timed_out", "Timed out"),
                            ("late", "Late"),
                            ("held", "Missing data"),
                            ("blocking", "Blocking"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="Of a failure: a resumed run can fail anew."
                    ),
                ),
                (
                    "alert",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="incidents",
                        to="alerts.alert",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="incidents",
                        to="scheduling.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "kind", "attempt"), name="one_incident_of_a_kind")
                ],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("read", models.BooleanField(default=False)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="alerts.alert"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        help_text="Why it concerns them.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scheduling.run",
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
                "indexes": [models.Index(fields=["user", "read"], name="alerts_noti_user_id_35348b_idx")],
                "constraints": [
                    models.UniqueConstraint(fields=("alert", "user"), name="one_notice_per_person")
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.UUIDField(default=uuid.uuid4, help_text="Lets the receiver recognise a repeat."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sending", "Sending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(help_text="Of its next attempt, or of its last.")),
                (
                    "woken_at",
                    models.DateTimeField(help_text="When a worker was woken for it, or took it.", null=True),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "alert",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="alerts.alert",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        help_text="Whose job asked.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scheduling.run",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="alerts.webhook",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["state", "due_at"], name="alerts_deli_state_8c7614_idx")],
                "constraints": [
                    models.UniqueConstraint(fields=("alert", "user"), name="one_email_per_person"),
                    models.UniqueConstraint(fields=("alert", "webhook"), name="one_call_per_webhook"),
                    models.CheckConstraint(
                        condition=models.Q(("user", None), ("webhook", None), _connector="XOR"),
                        name="one_receiver",
                    ),
                ],
            },
        ),
    ]

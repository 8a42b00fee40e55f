import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="The home has it too, so that they are known as a pair."
                    ),
                ),
                ("format", models.PositiveIntegerField()),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_installation")
                ],
            },
        ),
        migrations.CreateModel(
            name="Retention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version_days", models.PositiveIntegerField(default=30, null=True)),
                ("versions_kept", models.PositiveIntegerField(default=5)),
                ("source_days", models.PositiveIntegerField(null=True)),
                ("bin_days", models.PositiveIntegerField(default=30, null=True)),
                ("log_days", models.PositiveIntegerField(default=400, null=True)),
                ("message_days", models.PositiveIntegerField(default=180, null=True)),
                ("audit_days", models.PositiveIntegerField(null=True)),
                (
                    "sent_at",
                    models.DateTimeField(help_text="When a worker was last woken for it.", null=True),
                ),
                ("pruned_at", models.DateTimeField(null=True)),
                ("removed", models.JSONField(default=dict)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_retention_policy")
                ],
            },
        ),
    ]

import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CustomCalendar",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=64)),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                (
                    "base",
                    models.CharField(
                        blank=True, help_text="The built-in calendar that it starts from.", max_length=8
                    ),
                ),
                (
                    "days_off",
                    models.JSONField(default=list, help_text="Without a base, its weekend. 1 is Monday."),
                ),
                (
                    "changes",
                    models.JSONField(default=dict, help_text="By ISO date, what differs from the usual."),
                ),
                ("stamp", models.UUIDField(default=uuid.uuid4, help_text="New at every save.")),
                ("saved_at", models.DateTimeField(auto_now=True)),
                (
                    "saved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("first_day__lte", models.F("last_day"))),
                        name="calendar_covers_a_day",
                    )
                ],
            },
        ),
    ]

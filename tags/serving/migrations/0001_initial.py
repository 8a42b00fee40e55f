import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_terms_of_grants"),
        ("scheduling", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Key",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the secret, which is kept nowhere.", max_length=64, unique=True
                    ),
                ),
                (
                    "prefix",
                    models.CharField(help_text="Enough of the secret to tell keys apart.", max_length=12),
                ),
                ("abilities", models.JSONField()),
                (
                    "is_limited",
                    models.BooleanField(help_text="It reaches only `jobs`, even once they are all deleted."),
                ),
                ("per_minute", models.PositiveIntegerField()),
                (
                    "minute",
                    models.BigIntegerField(
                        default=0, help_text="That of its last request, counted from 1970."
                    ),
                ),
                ("requests", models.PositiveIntegerField(default=0, help_text="In that minute.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(null=True)),
                ("jobs", models.ManyToManyField(related_name="+", to="scheduling.job")),
                (
                    "maker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_keys",
                        to="projects.project",
                    ),
                ),
            ],
        ),
    ]

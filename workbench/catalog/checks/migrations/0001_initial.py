import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Examination",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("schema", models.JSONField(default=list, help_text="A [name, type] pair for each field.")),
                ("partition_by", models.JSONField(default=list)),
                ("is_write", models.BooleanField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("skipped", "No history yet"),
                            ("warned", "Warned"),
                            ("blocked", "Blocked"),
                            ("failed", "Failed"),
                        ],
                        max_length=16,
                    ),
                ),
                ("cause", models.TextField()),
                ("business_date", models.DateField(null=True)),
                (
                    "run",
                    models.BigIntegerField(
                        db_index=True, help_text="The id of the run that wrote.", null=True
                    ),
                ),
                (
                    "sources",
                    models.JSONField(
                        default=list, help_text="The ids of the datasets that a blocked write read."
                    ),
                ),
                ("refusal", models.TextField(blank=True, help_text="What the writer was told.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examinations",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="examinations",
                        to="catalog.version",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", models.JSONField(help_text="A `RuleDefinition`.")),
                (
                    "types",
                    models.JSONField(
                        default=dict, help_text="The type that each of its fields had when it was saved."
                    ),
                ),
                (
                    "told",
                    models.BooleanField(
                        default=False, help_text="The owner has heard of it since it last held."
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rules",
                        to="catalog.dataset",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("words", models.TextField(help_text="The rule as it was then.")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("skipped", "No history yet"),
                            ("warned", "Warned"),
                            ("blocked", "Blocked"),
                            ("failed", "Failed"),
                        ],
                        max_length=16,
                    ),
                ),
                ("detail", models.TextField(blank=True, help_text="It has counts, and never a value.")),
                ("failing", models.BigIntegerField(default=0, help_text="The number of rows that fail.")),
                (
                    "rows",
                    models.JSONField(
                        help_text="The first failing rows, spelled by `value_text`. They are kept nowhere else.",
                        null=True,
                    ),
                ),
                (
                    "examination",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="checks.examination",
                    ),
                ),
                (
                    "rule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="results",
                        to="checks.rule",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
    ]

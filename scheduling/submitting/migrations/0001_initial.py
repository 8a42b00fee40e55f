import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import scheduling.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_terms_of_grants"),
        ("scheduling", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(help_text="That of a job, which may be yet to be made.", max_length=64),
                ),
                (
                    "way",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("amend", "Amend"),
                            ("roll_back", "Roll Back"),
                            ("file", "File"),
                        ],
                        max_length=16,
                    ),
                ),
                ("data", scheduling.fields.OrderedJSONField()),
                (
                    "base",
                    scheduling.fields.OrderedJSONField(
                        help_text="What was in force when it was proposed.", null=True
                    ),
                ),
                (
                    "digest",
                    models.CharField(help_text="Of the definition and all that it pins.", max_length=64),
                ),
                ("stamp", models.PositiveIntegerField(null=True)),
                ("comment", models.CharField(blank=True, max_length=128)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("checking", "Checking"),
                            ("in_review", "In review"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("void", "Void"),
                            ("submitted", "Submitted"),
                        ],
                        default="checking",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "editors",
                    models.ManyToManyField(
                        help_text="All who had a hand in the change.",
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "parameter",
                    models.CharField(
                        blank=True,
                        help_text="The global parameter that asks for it, else the project.",
                        max_length=64,
                    ),
                ),
                ("approved", models.BooleanField(null=True)),
                ("comment", models.TextField(blank=True)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approvals",
                        to="submitting.proposal",
                    ),
                ),
            ],
            options={
                "ordering": ["parameter"],
            },
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="edits", to="scheduling.job"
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
                "constraints": [models.UniqueConstraint(fields=("job", "user"), name="one_edit_per_person")],
            },
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(fields=["project", "code"], name="proposals_by_job"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=models.UniqueConstraint(fields=("proposal", "parameter"), name="one_task_per_cause"),
        ),
    ]

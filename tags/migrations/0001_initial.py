import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_terms_of_grants"),
        ("scheduling", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Audience",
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
            name="EntityJob",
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
            name="OfflineDataset",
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
            name="Tag",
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
            name="EntityType",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entity_types",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="Traits",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("method", models.CharField(blank=True, help_text="Empty for an audience.", max_length=16)),
                ("category", models.CharField(blank=True, max_length=64)),
                ("retired", models.BooleanField(default=False)),
                (
                    "counts",
                    models.BooleanField(
                        default=False, help_text="A count or a sum, which is 0 over no rows."
                    ),
                ),
                ("several", models.BooleanField(default=False, help_text="An entity may have several rows.")),
                (
                    "entity_type",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="traits",
                        to="tags.entitytype",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="traits",
                        to="scheduling.job",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="entitytype",
            constraint=models.UniqueConstraint(fields=("project", "code"), name="one_entity_type_per_code"),
        ),
    ]

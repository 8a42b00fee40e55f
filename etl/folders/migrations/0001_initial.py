from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_terms_of_grants"),
        ("scheduling", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FolderLoad",
            fields=[],
            options={
                "verbose_name": "Folder load",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="ApprovedFolder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=64)),
                ("path", models.CharField(help_text="Absolute, with its links resolved.", max_length=1000)),
                ("readers", models.ManyToManyField(related_name="readable_folders", to="projects.project")),
                ("writers", models.ManyToManyField(related_name="writable_folders", to="projects.project")),
            ],
            options={
                "ordering": ["name", "code"],
            },
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("guardian", "0004_restore_content_type_object_pk_index"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="GrantTerms",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "limits",
                    models.JSONField(help_text="As `Limits` dumps them, if there are any.", null=True),
                ),
                ("limits_rows", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "grant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="terms",
                        to="guardian.userobjectpermission",
                    ),
                ),
            ],
        ),
    ]

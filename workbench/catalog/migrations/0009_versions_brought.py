from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0008_version_tallies"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="brought",
            field=models.BigIntegerField(help_text="The rows of a load that kept stored ones.", null=True),
        ),
    ]

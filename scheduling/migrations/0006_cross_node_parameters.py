from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scheduling", "0005_limited_grants"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="receives",
            field=models.JSONField(default=dict, help_text="Who passes each of its cross-node parameters."),
        ),
        migrations.AddField(
            model_name="run",
            name="passed",
            field=models.JSONField(default=dict, help_text="The cross-node parameters that it gave a value."),
        ),
        migrations.AddField(
            model_name="run",
            name="received",
            field=models.JSONField(default=dict, help_text="Each one's value, and the run that passed it."),
        ),
    ]

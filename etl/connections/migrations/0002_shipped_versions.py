import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("connections", "0001_initial"),
        ("scheduling", "0006_cross_node_parameters"),
    ]

    operations = [
        migrations.AddField(
            model_name="shipment",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="scheduling.job"
            ),
        ),
        migrations.AddField(
            model_name="shipment",
            name="version",
            field=models.BigIntegerField(
                help_text="The id of what it read. A newer one's is greater.", null=True
            ),
        ),
    ]

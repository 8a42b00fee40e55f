from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("etl", "0003_sql_nodes"),
        ("scheduling", "0006_cross_node_parameters"),
    ]

    operations = [
        migrations.CreateModel(
            name="SqlFunction",
            fields=[],
            options={
                "verbose_name": "function",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="SqlResource",
            fields=[],
            options={
                "verbose_name": "resource",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
        migrations.CreateModel(
            name="SqlTemplate",
            fields=[],
            options={
                "verbose_name": "code template",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("scheduling.job",),
        ),
    ]

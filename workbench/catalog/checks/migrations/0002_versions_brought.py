from typing import Any

from django.db import migrations


def fill(apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("catalog", "Version").objects
    for version in versions.filter(write=None, cause__startswith="Appended"):
        before = versions.filter(dataset=version.dataset_id, number=version.number - 1).first()
        if before:
            versions.filter(pk=version.pk).update(brought=version.rows - before.rows)
    examined = apps.get_model("checks", "Examination").objects.exclude(brought=None).exclude(version=None)
    for version, brought in examined.values_list("version", "brought"):
        versions.filter(pk=version).update(brought=brought)


class Migration(migrations.Migration):
    dependencies = [("catalog", "0009_versions_brought"), ("checks", "0001_initial")]

    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop),
        migrations.RemoveField(model_name="examination", name="brought"),
    ]

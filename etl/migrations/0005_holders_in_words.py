from django.apps.registry import Apps
from django.db import migrations

NOUNS = {"sql": "SQL node", "etl": "Smart ETL", "dataset": "offline dataset"}


def reword(apps: Apps, schema_editor: object) -> None:
    for taken in apps.get_model("projects", "TakenCode").objects.all():
        words = taken.holder.split()
        if len(words) == 3 and words[0] == "the" and words[1] in NOUNS:
            taken.holder = f"the {NOUNS[words[1]]} {words[2]}"
            taken.save()


class Migration(migrations.Migration):
    dependencies = [("etl", "0004_sql_parts"), ("projects", "0001_initial")]

    operations = [migrations.RunPython(reword)]

from typing import Any

from django.db import migrations


def mark_ids(apps: Any, _: object) -> None:
    links = apps.get_model("scheduling", "Link").objects.filter(declares=True)
    datasets = apps.get_model("catalog", "Dataset").objects
    for link in links.filter(job__kind_name="dataset"):
        datasets.filter(pk=link.dataset_id).update(id_of=link.job.published.data["entity"]["type"])
    for dataset, code in links.filter(job__traits__entity_type__isnull=False).values_list(
        "dataset", "job__traits__entity_type__code"
    ):
        datasets.filter(pk=dataset).update(id_of=code)


class Migration(migrations.Migration):
    dependencies = [("tags", "0003_traits_of_metric_tags"), ("catalog", "0013_erasure")]

    operations = [migrations.RunPython(mark_ids, migrations.RunPython.noop)]

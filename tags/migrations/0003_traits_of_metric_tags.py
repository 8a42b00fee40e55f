from typing import Any

from django.db import migrations


def record_traits(apps: Any, _: object) -> None:
    jobs = apps.get_model("scheduling", "Job").objects.exclude(published=None)
    for tag in jobs.filter(kind_name="tag"):
        data = tag.published.data
        home, _, code = data["dataset"].rpartition(".")
        maker = jobs.filter(project__code=home or tag.project.code, code=code, kind_name="dataset").first()
        logic = maker.published.data if maker else {}
        traits: dict[str, object] = {"method": "metric"}
        if maker:
            types = apps.get_model("tags", "EntityType").objects
            traits["entity_type"] = types.get_or_create(project=tag.project, code=logic["entity"]["type"])[0]
        traits["counts"] = any(
            metric.get("name") == data["metric"]
            and metric.get("function") in ("count", "count_distinct", "sum")
            for metric in logic.get("metrics", [])
        )
        apps.get_model("tags", "Traits").objects.create(job=tag, **traits)


class Migration(migrations.Migration):
    dependencies = [("tags", "0002_audiences_and_traits")]

    operations = [migrations.RunPython(record_traits, migrations.RunPython.noop)]

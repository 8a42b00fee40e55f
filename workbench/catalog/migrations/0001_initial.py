import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0002_terms_of_grants"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Lease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("purpose", models.TextField()),
                ("heartbeat_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="BinEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(help_text="One of the above, or a job's kind.", max_length=32)),
                ("code", models.CharField(max_length=64)),
                ("name", models.TextField()),
                ("codes", models.JSONField(help_text="Those that must be free for it to come back.")),
                ("frozen", models.TextField(help_text="Its records, as `freezing.freeze` gives them.")),
                ("deleted_at", models.DateTimeField(auto_now_add=True)),
                (
                    "deleted_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="projects.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=64)),
                ("description", models.TextField(blank=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                ("schema", models.JSONField(default=list, help_text="A [name, type] pair for each field.")),
                ("partition_by", models.JSONField(default=list)),
                (
                    "derived",
                    models.BooleanField(
                        default=False, help_text="A job writes it; files cannot be loaded into it."
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False, help_text="Its job no longer writes it. Its rows stay."
                    ),
                ),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="Its place under Data, such as Sales/Marts.", max_length=400
                    ),
                ),
                (
                    "per_date",
                    models.BooleanField(default=False, help_text="Each business date has its own versions."),
                ),
                (
                    "restricted",
                    models.BooleanField(
                        default=False, help_text="It holds data that not all developers may read."
                    ),
                ),
                (
                    "discoverable",
                    models.BooleanField(
                        default=False,
                        help_text="Everyone who is signed in sees its name, description and fields.",
                    ),
                ),
                (
                    "primary_key",
                    models.JSONField(default=list, help_text="The fields whose values no two rows share."),
                ),
                (
                    "view_fields",
                    models.JSONField(
                        default=list, help_text="For each field of a view, the one that it shows."
                    ),
                ),
                (
                    "logical_type",
                    models.CharField(blank=True, help_text="Only a logical table has one.", max_length=16),
                ),
                (
                    "id_of",
                    models.CharField(
                        blank=True, help_text="The entity type whose ID its job puts first.", max_length=64
                    ),
                ),
                (
                    "bin",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="catalog.binentry",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)ss",
                        to="projects.project",
                    ),
                ),
                (
                    "view_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="views",
                        to="catalog.dataset",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": ("view", "read", "write", "own"),
            },
        ),
        migrations.CreateModel(
            name="Intake",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("order", models.JSONField(help_text="How they were read and written: a `LoadOrder`.")),
                ("files", models.JSONField(help_text="An `intakes.Taken` for each.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="intakes",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.intake",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LookupTable",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=128)),
                ("description", models.TextField(blank=True)),
                ("type", models.CharField(max_length=20)),
                ("pairs", models.JSONField(help_text="A [code, name] pair for each value.")),
                (
                    "stamp",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts saves, so that none overwrites another."
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lookup_tables",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "code"],
            },
        ),
        migrations.CreateModel(
            name="FieldNote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("comment", models.TextField(blank=True)),
                (
                    "is_identifier",
                    models.BooleanField(help_text="Left unset, the field's name decides.", null=True),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "lookup",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="catalog.lookuptable",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("rows", models.BigIntegerField()),
                ("size", models.BigIntegerField()),
                (
                    "checksum",
                    models.CharField(
                        blank=True, help_text="Empty until an old file is verified.", max_length=8
                    ),
                ),
                ("bounds", models.JSONField(help_text="[low, high, nulls] for each column.")),
                (
                    "marks",
                    models.JSONField(
                        default=list, help_text="[write id, rows] for each run of rows, in order."
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="catalog.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("schema", models.JSONField(default=list, help_text="A [name, type] pair for each field.")),
                ("partition_by", models.JSONField(default=list)),
                ("business_date", models.DateField(null=True)),
                ("number", models.PositiveIntegerField()),
                ("rows", models.BigIntegerField()),
                ("size", models.BigIntegerField()),
                ("cause", models.TextField()),
                (
                    "report",
                    models.JSONField(
                        default=list, help_text="What the write trimmed, skipped, filled or left out."
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        help_text="That of the job which computed these rows.", null=True
                    ),
                ),
                (
                    "tally",
                    models.JSONField(
                        help_text="`counts`, if it keeps stored rows and has no `write`.", null=True
                    ),
                ),
                (
                    "brought",
                    models.BigIntegerField(help_text="The rows of a load that kept stored ones.", null=True),
                ),
                ("undone", models.BooleanField(default=False, help_text="A restore has dropped its effect.")),
                ("expired", models.BooleanField(default=False, help_text="Retention has removed its rows.")),
                (
                    "amended",
                    models.PositiveIntegerField(
                        default=0, help_text="Grows when an erasure takes rows out of it."
                    ),
                ),
                (
                    "held",
                    models.TextField(
                        blank=True, help_text="Why it waits for a person. No run or API reads it."
                    ),
                ),
                (
                    "withdrawn",
                    models.TextField(blank=True, help_text="Why no run or API may read it any longer."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="catalog.dataset",
                    ),
                ),
                (
                    "intake",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="catalog.intake",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        help_text="If a restore made it, the first with its rows.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("filename", models.TextField()),
                (
                    "more",
                    models.JSONField(
                        default=list, help_text="The names of the files that came with the first."
                    ),
                ),
                ("size", models.BigIntegerField()),
                (
                    "order",
                    models.JSONField(
                        default=dict, help_text="How to read it, and where to put it: a `LoadOrder`."
                    ),
                ),
                (
                    "loading",
                    models.BooleanField(
                        default=False, help_text="The work in hand is the load, not an inspection."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("working", "Working"),
                            ("ready", "Ready"),
                            ("loaded", "Loaded"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "turn",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts requests, so that a worker can be overtaken."
                    ),
                ),
                ("heartbeat_at", models.DateTimeField(auto_now_add=True)),
                ("progress", models.FloatField(default=0)),
                ("inspection", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                (
                    "question",
                    models.JSONField(
                        default=dict, help_text="The option that settles an ambiguity, and its choices."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="projects.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="catalog.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("format", models.CharField(max_length=16)),
                ("names", models.BooleanField(help_text="Codes are written as their lookup names.")),
                (
                    "shape",
                    models.JSONField(
                        default=dict, help_text="A function that adds to the rows, and its arguments."
                    ),
                ),
                ("limits", models.JSONField(help_text="The part of the dataset that the user could read.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("working", "Working"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("heartbeat_at", models.DateTimeField(auto_now_add=True)),
                ("progress", models.FloatField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.dataset"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VersionFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="catalog.storedfile",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="catalog.version",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="version",
            name="files",
            field=models.ManyToManyField(
                related_name="versions", through="catalog.VersionFile", to="catalog.storedfile"
            ),
        ),
        migrations.CreateModel(
            name="Write",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "writer",
                    models.TextField(help_text="The same for every write that could be a rerun of this one."),
                ),
                ("business_date", models.DateField()),
                ("planned_at", models.DateTimeField(null=True)),
                ("whole_day", models.BooleanField(help_text="It is its writer's only write for that date.")),
                (
                    "mode",
                    models.CharField(
                        choices=[("full", "Full"), ("incremental", "Incremental")], max_length=16
                    ),
                ),
                ("deleted", models.BigIntegerField(default=0)),
                (
                    "replaced",
                    models.BigIntegerField(
                        default=0, help_text="Stored rows swapped for one with the same key."
                    ),
                ),
                ("added", models.BigIntegerField(default=0)),
                (
                    "repeated",
                    models.BigIntegerField(default=0, help_text="New rows whose key a later new row had."),
                ),
                (
                    "held_back",
                    models.BigIntegerField(
                        default=0, help_text="New rows whose key a later write had written."
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="writes",
                        to="catalog.dataset",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="version",
            name="write",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="versions",
                to="catalog.write",
            ),
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("bin", None)), fields=("project", "code"), name="one_dataset_per_code"
            ),
        ),
        migrations.AddConstraint(
            model_name="lookuptable",
            constraint=models.UniqueConstraint(fields=("project", "code"), name="one_lookup_table_per_code"),
        ),
        migrations.AddConstraint(
            model_name="fieldnote",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_note_per_field"),
        ),
        migrations.AddConstraint(
            model_name="versionfile",
            constraint=models.UniqueConstraint(fields=("version", "position"), name="one_file_per_position"),
        ),
        migrations.AddIndex(
            model_name="write",
            index=models.Index(fields=["dataset", "business_date"], name="writes_by_date"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(
                fields=("dataset", "business_date", "number"), name="one_dated_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(
                condition=models.Q(("business_date", None)),
                fields=("dataset", "number"),
                name="one_undated_version",
            ),
        ),
    ]

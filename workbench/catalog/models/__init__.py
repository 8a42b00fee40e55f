from workbench.catalog.models.datasets import (
    BinEntry,
    Dataset,
    FieldNote,
    Intake,
    Lease,
    LiveDatasets,
    LookupTable,
    StoredFile,
    Structured,
    Version,
    VersionFile,
    Write,
)
from workbench.catalog.models.transfers import Export, Upload

__all__ = [
    "BinEntry",
    "Dataset",
    "Export",
    "FieldNote",
    "Intake",
    "Lease",
    "LiveDatasets",
    "LookupTable",
    "StoredFile",
    "Structured",
    "Upload",
    "Version",
    "VersionFile",
    "Write",
]

"""Types, conditions, the plan, its executors and files. Nothing here knows Django."""

"""The life cycle that all job kinds share: drafts, revisions, runs and schedules."""

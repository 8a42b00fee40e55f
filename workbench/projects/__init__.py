"""Projects, members, grants and the audit trail."""

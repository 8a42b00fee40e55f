"""SQL nodes: scripts that read and write a project's tables."""

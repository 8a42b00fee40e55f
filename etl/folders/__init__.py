"""Folders on the server that an administrator has approved, and the job that loads their files."""

"""Shared widgets, template tags and htmx helpers."""

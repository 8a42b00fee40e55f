"""Turns a plan into a SQL syntax tree. Nothing here runs it."""

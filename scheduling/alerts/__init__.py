"""Telling people of failures and lateness: in the app, by email and by webhook."""

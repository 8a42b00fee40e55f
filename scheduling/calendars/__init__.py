"""Workdays, holidays and labelled dates, for schedule conditions and metric windows."""

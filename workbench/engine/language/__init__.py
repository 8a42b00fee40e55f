"""Formulas and SELECTs that users write, turned into safe, typed pieces of a plan."""

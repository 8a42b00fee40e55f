"""Measures entities over windows of days, from exact partial results that are kept between runs."""

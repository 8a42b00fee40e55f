"""Project functions: SQL macros that other jobs' code calls."""

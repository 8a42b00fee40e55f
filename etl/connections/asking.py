from workbench.ui.budgets import Gate

ASKING = Gate(3, "questions to outside databases")
"""One that does not answer would otherwise take every thread of the web server."""

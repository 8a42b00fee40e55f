"""Outside databases, and what administrators let each project do in them."""

"""The project that `serve --demo` makes."""

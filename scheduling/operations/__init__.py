"""What the Operations pages show. These modules read, and change nothing."""

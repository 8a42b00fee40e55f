"""Where the values of each column come from and go: the stored records, and the graph that shows them."""

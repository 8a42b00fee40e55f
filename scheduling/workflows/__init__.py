"""Workflows: jobs run as the nodes of a graph, each node a run of its own."""

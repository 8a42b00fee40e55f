"""Cross-node parameters: values that a job's run passes to those of its direct descendants."""

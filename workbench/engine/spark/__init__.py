"""The Spark executor. Only `session.py` needs pyspark, and imports it when it connects."""

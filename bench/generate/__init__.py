"""Scripts that make data. They run in an environment that has DuckDB."""

"""Reads GitHub into Apache Arrow, for pyarrow, Polars, pandas and DuckDB."""

"""Played matches as figures, tables, plots and files."""

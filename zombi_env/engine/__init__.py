"""The rules, compiled with Numba. Everything here is private to the project."""

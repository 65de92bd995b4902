"""Numba's plumbing: decorators, structs, primitives and the cache. It knows no rule."""

"""This package has the tools for compiled inner loops: numba's decorators, a hash table, prefetch and memory layout."""

"""The tools for compiled inner loops: numba's decorators, a hash table, prefetching and memory layout."""

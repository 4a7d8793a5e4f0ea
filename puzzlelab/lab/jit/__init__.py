"""All that touches numba's internals: compiling, caching, and what kernels are built from."""

"""Players whose score is a function of the user's, compiled with numba."""

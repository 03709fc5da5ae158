"""The search compiled by Numba, for jobs large enough to repay loading it."""

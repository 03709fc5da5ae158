"""Many k at once: worked queries, and a test of the claim that it beats any single k."""

"""The lecture's experiments. Each part's `run` gives the tables that its figures are drawn from."""

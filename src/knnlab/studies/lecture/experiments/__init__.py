"""The lecture's experiments, a module for each topic. Each `run` returns tables and metrics."""

"""Stacked k-NN: columns, the distances learnt on them, neighbours' evidence, and the model."""

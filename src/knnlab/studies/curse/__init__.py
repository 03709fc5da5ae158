"""The curse of dimensionality, measured."""

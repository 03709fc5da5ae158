"""The formulas behind the curse of dimensionality."""

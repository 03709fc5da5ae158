"""The lecture's figures. Each part's `draw` yields them from its tables."""

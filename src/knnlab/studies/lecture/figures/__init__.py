"""The lecture's slides, a module for each topic. Each `draw` yields them from its tables."""

"""Receipts, snapshots, diffs and hand-off; knows nothing about classifiers."""

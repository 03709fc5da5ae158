"""One folder for each study: its settings, outputs, experiments, figures and chapter."""

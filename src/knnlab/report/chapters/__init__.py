"""One module per study: its findings, figures and tables as they appear in the report."""

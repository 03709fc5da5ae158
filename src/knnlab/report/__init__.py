"""HTML pages made from stored metrics, tables and figures."""

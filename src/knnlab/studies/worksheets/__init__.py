"""Problems that are made to be worked by hand."""

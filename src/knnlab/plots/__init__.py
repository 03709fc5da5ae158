"""The style, and the plots that several studies or users call."""

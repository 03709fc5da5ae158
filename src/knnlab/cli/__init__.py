"""The `knnlab` command: arguments in, one call, text out."""

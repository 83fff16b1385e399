"""This package is plumbing that is not about parsing. It imports nothing, to keep torch out."""

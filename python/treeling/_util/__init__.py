"""Plumbing that is not particular to parsing. It imports nothing, to keep torch out."""

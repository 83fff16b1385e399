"""This package holds the network, its labels and its folder on disk."""

"""The one network, its labels and its folder on disk."""

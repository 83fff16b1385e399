"""This package reads, filters and compares unannotated text."""

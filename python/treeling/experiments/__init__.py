"""This package reproduces the papers' tables and pictures."""

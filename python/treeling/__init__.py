"""Tagging and dependency parsing for languages that pretrained models have never seen."""

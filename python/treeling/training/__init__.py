"""This package holds the one training loop, and trains models on annotated sentences with it."""

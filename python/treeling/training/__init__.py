"""The one training loop, and learning from annotated sentences with it."""

"""Jobs that measure: they train and score models, and keep none."""

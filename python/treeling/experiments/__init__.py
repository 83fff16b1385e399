"""Jobs that train and score models in order to measure something."""

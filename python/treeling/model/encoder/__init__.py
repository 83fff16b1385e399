"""This package loads and runs pretrained encoders. No other imports `transformers`."""

"""This package writes, finds and reads the folders that hold models and adapted encoders."""

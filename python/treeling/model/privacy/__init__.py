"""This package takes personal data and rare words out of a model before it is saved."""

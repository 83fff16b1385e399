"""This package finds and ranks likely slips in annotation, for `treeling.audit`."""

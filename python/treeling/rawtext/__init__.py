"""Reading, filtering and comparing unannotated text."""

"""This package puts corrected sentences back in their corpus, for `treeling.merge`."""

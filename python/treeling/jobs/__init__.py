"""This package holds the jobs behind the commands.

It imports nothing, so that light commands never load torch.
"""

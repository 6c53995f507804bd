"""Erasure: working out what must go, and removing it from every table and file."""

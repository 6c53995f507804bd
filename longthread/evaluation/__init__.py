"""Scores the prompts on a small model-labelled set, with whichever models are configured."""

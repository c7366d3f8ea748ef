"""Runs JVMs and the analyzer, and reads recordings: for tests, soak and bench."""

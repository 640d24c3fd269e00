"""The parts of run_tests.py, lint.py and the other tools."""

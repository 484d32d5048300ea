"""What each command answers, as immutable plain data.

Each command has a folder. Its `records.py` defines the report, and is all that an output may import.
Its `build.py` computes the report from a project.
"""

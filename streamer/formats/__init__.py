"""This package reads and writes the formats that users have: JSON, platforms' payloads, CSV and text files."""

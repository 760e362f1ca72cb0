"""Reading and writing what users have: JSON, platforms' payloads, CSV and other files."""

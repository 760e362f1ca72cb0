"""The SQLite database in which a table keeps its rows."""

import sqlite3
from pathlib import Path

_CACHE_KIB = 64 * 1024
"""Holds the key index of a million rows."""


def connect(path: Path | None = None) -> sqlite3.Connection:
    """Without a path, a private database that spills to a nameless temporary file as it grows."""
    database = sqlite3.connect(path or "", check_same_thread=False)
    try:
        database.executescript(f"""
            PRAGMA secure_delete = ON;
            PRAGMA cache_size = -{_CACHE_KIB};
            CREATE TABLE IF NOT EXISTS rows (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL);
            CREATE TABLE IF NOT EXISTS overwritten (key BLOB PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE IF NOT EXISTS state (revision INTEGER NOT NULL, checksum INTEGER NOT NULL);
        """)
    except sqlite3.Error:
        database.close()
        raise
    return database

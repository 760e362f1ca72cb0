"""This package evaluates correctors, makes typos, and implements the method of the spelling paper."""

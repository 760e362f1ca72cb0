"""Rebuilds the shipped sentiment model."""

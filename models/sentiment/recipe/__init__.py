"""This package is the recipe that rebuilds the shipped sentiment model."""

"""Rebuilds the spelling model. See CARD.md in the folder above."""

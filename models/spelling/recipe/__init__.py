"""This recipe rebuilds the spelling model. See CARD.md in the folder above."""

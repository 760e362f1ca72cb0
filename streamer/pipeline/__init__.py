"""The stages that a batch of posts goes through, and `Enricher`, their facade."""

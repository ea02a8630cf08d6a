"""The tasks of scripts/eval, and what runs and grades them."""

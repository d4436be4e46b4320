"""Applying the section `guards`. Only `synonyms.py` needs more than the standard library, so exports copy the rest."""

"""The method for strict languages: rules in levels of precedence, found by a search on description length."""

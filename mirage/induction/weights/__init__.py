"""The method for loose wording: weighted rules, for outputs that are read as records, terms, phrases or facts."""

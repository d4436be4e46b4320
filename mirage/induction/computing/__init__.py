"""Learning templates that compute: the search for expressions, and the initialisers and edits that rest on it."""

"""The sources of candidate grammars. Each starts or edits a `Hypothesis`, and the search scores what it offers."""

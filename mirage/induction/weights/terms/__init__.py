"""Learning weighted rules: outputs are read as structure, aligned with words, and weighed by inside-outside."""

"""Learning the section `guards`, for a grammar of any method."""

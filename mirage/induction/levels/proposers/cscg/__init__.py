"""Rules read off clone-structured cognitive graphs."""

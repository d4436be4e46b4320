"""Outputs as records: a head and fields, each of which a short rule finds in the command."""

"""The edits to a hypothesis. Each is a function of an `Editor`, which keeps a change only if it saves bits."""

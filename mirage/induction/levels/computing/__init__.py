"""Signs that a corpus computes, and the starts and edits that hand its values to synthesis."""

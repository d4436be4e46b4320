"""From commands to values and back: the reducer, as a plain reference and as a kernel; sampling; inversion."""

"""`python -m mirage.cli`, for launchers such as torchrun."""

from .main import main

main(prog_name="mirage")

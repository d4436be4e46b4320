"""python -m scripts.library [LANGUAGE...]: write the generated files of these languages, or of all."""

import argparse
from pathlib import Path

from scripts.library.folders import FOLDERS, generated_files

LIBRARY = Path(__file__).parents[2] / "grammars" / "library"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m scripts.library", description="Write the library of schemas."
    )
    parser.add_argument(
        "languages", nargs="*", metavar="LANGUAGE", help=f"all by default: {' '.join(FOLDERS)}"
    )
    parser.add_argument("-o", "--output", type=Path, default=LIBRARY, help="the library's folder")
    arguments = parser.parse_args()
    if unknown := [code for code in arguments.languages if code not in FOLDERS]:
        parser.error(f"there is no scripts/library/words/{unknown[0]}.toml; choose from {' '.join(FOLDERS)}")
    for code in arguments.languages or FOLDERS:
        folder = arguments.output / code
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in generated_files(code).items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()

"""Checks that each folder of src/ includes only from those above it in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC_HEADERS = "swell"


def read_rows(page: str) -> dict[str, int]:
    layout = page.split("## Layout")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", layout, re.MULTILINE)
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)`", cell)}


def includes_of(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".cpp", ".h", ".def"):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                if found := re.match(r'\s*#\s*include "([^/"]*)', line):
                    yield f"{path}:{number}", found[1]


def problems_of(root: Path) -> Iterator[str]:
    rows = read_rows((root / "docs/architecture.md").read_text())
    folders = {path.name for path in (root / "src").iterdir() if path.is_dir()}
    for name in sorted(folders ^ rows.keys()):
        yield f"'{name}' is in only one of src/ and the table in docs/architecture.md"
    for name in sorted(folders & rows.keys()):
        allowed = {name} | {other for other, row in rows.items() if row < rows[name]}
        allowed |= {PUBLIC_HEADERS} if name == "api" else set()
        for place, used in includes_of(root / "src" / name):
            if used not in allowed:
                yield f"{place}: '{name}' may not depend on '{used}', which is not above it"
    for place, used in includes_of(root / "python"):
        if used != PUBLIC_HEADERS:
            yield f"{place}: the Python module may use only the C API"


if __name__ == "__main__":
    sys.exit("\n".join(problems_of(Path(sys.argv[1]))) or 0)

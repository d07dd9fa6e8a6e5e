"""Fails if two files define a type of the same name in the same named namespace."""

import re
import sys
from collections import defaultdict
from pathlib import Path

ANONYMOUS = re.compile(r"^namespace \{$.*?^\} // namespace$", re.MULTILINE | re.DOTALL)
DECLARATION = re.compile(
    r"^namespace ([\w:]+) \{|^(?:struct|union|(?:enum )?class|enum) ([\w:]+)[^;\n]*\{", re.MULTILINE
)

places: defaultdict[str, set[str]] = defaultdict(set)
for path in Path(sys.argv[1]).rglob("*"):
    if path.suffix in (".h", ".cpp"):
        namespace = ""
        for opened, name in DECLARATION.findall(ANONYMOUS.sub("", path.read_text())):
            namespace = opened or namespace
            if name:
                places[f"{namespace}::{name}"].add(f"{path.parent.name}/{path.name}")
clashes = [f"{name}: {sorted(files)}" for name, files in places.items() if len(files) > 1]
sys.exit("\n".join(clashes) if clashes else 0 if places else "no types found")

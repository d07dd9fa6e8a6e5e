"""lit configuration. Run one test with: lit-22 -v --param build=build/release FILE"""

# ruff: noqa: F821 (lit supplies `config` and `lit_config`)
import os
from pathlib import Path

import lit.formats

build = Path(lit_config.params["build"]).resolve()
config.name = "swell"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".mir", ".s", ".cl", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "lit")
# The last folder has FileCheck, not and split-file under their plain names.
config.environment["PATH"] = os.pathsep.join(
    [str(build), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
tools = Path(__file__).parent.parent / "tools"
config.environment["PYTHONPATH"] = str(tools)
config.substitutions.append(("%differential", f"%python {tools}/differential.py %s %t"))
config.substitutions.append(("%transcript", f"%python {tools}/transcript.py"))
config.substitutions.append(("%root", str(Path(__file__).parents[2])))
config.substitutions.append(("%tools", str(tools)))
config.substitutions.append(("%fuzz", str(Path(__file__).parents[2] / "fuzz")))
config.substitutions.append(("%python", "/usr/bin/python3 -B"))
# AddressSanitizer cannot start under `ulimit -v`.
if build.name == "asan":
    config.available_features.add("asan")

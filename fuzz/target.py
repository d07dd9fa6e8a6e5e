"""The processor under test: SWELL_FUZZ_CPU, such as `gfx900` or `gfx1100/64` for waves of 64."""

import os
import re

CPU, _, _size = os.environ.get("SWELL_FUZZ_CPU", "gfx1100").partition("/")
WAVE_SIZE = int(_size or (32 if re.match(r"gfx1\d", CPU) else 64))
FLAGS = [f"-mcpu={CPU}", f"-mattr=+wavefrontsize{WAVE_SIZE}"]
HAS_FLAT = CPU not in ("tahiti", "pitcairn", "verde", "hainan", "oland") and CPU[:4] != "gfx6"

"""Interrupts swell while it writes a large output. The file must then be the old one, or whole."""

import signal
import subprocess
from pathlib import Path

SIZE = 32 << 20
Path("large.ll").write_text(
    f"@g = addrspace(1) global {{i8, [{SIZE} x i8]}} {{i8 1, [{SIZE} x i8] zeroinitializer}}\n"
)
folder = Path("interrupted")
folder.mkdir()
output = folder / "out"
for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
    output.write_text("old")
    swell = subprocess.Popen(["swell", "compile", "-mcpu=gfx1100", "large.ll", "-o", output])
    while swell.poll() is None and len(list(folder.iterdir())) == 1:
        pass
    swell.send_signal(number)
    swell.wait()
    assert list(folder.iterdir()) == [output], list(folder.iterdir())
    assert output.stat().st_size > SIZE or output.read_text() == "old"
output.unlink()

"""Compiles a kernel with the Python package, prints what it uses, and runs it on the emulator."""

import numpy as np
import swell

IR = """
define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) %x, ptr addrspace(1) %y) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %px = getelementptr float, ptr addrspace(1) %x, i32 %i
  %py = getelementptr float, ptr addrspace(1) %y, i32 %i
  %vx = load float, ptr addrspace(1) %px
  %vy = load float, ptr addrspace(1) %py
  %sum = call float @llvm.fma.f32(float %a, float %vx, float %vy)
  store float %sum, ptr addrspace(1) %py
  ret void
}
"""

code = swell.compile(IR, cpu="gfx1100")
kernel = code.kernels["saxpy"]
print(f"{kernel.name}: {len(code.binary)} bytes, {kernel.vgprs} VGPRs, {kernel.sgprs} SGPRs")

x = np.arange(256, dtype=np.float32)
y = np.ones(256, np.float32)
counts = kernel.launch(2.0, x, y, grid=1, block=256)
np.testing.assert_array_equal(y, 2 * x + 1)
print(f"The result matches NumPy's, after {counts.instructions} instructions.")

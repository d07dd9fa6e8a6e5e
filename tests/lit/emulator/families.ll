; llc's code for each family starts from its descriptor, and reaches its stack, LDS and an image.
; RUN: rm -rf %t && split-file %s %t && cd %t && %python check.py

;--- k.ll
@shared = internal addrspace(3) global [96 x i32] poison

define internal i32 @twice(ptr addrspace(5) %slot, i32 %index) noinline {
  %own = alloca [8 x i32], addrspace(5)
  %mine = getelementptr i32, ptr addrspace(5) %own, i32 %index
  %value = load volatile i32, ptr addrspace(5) %slot
  store volatile i32 %value, ptr addrspace(5) %mine
  %again = load volatile i32, ptr addrspace(5) %mine
  %sum = add i32 %value, %again
  ret i32 %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i32 inreg %bias) {
  %array = alloca [8 x i32], addrspace(5)
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %gx = call i32 @llvm.amdgcn.workgroup.id.x()
  %gy = call i32 @llvm.amdgcn.workgroup.id.y()
  %gz = call i32 @llvm.amdgcn.workgroup.id.z()
  %id = call i32 @position(i32 %x, i32 %y, i32 %z, i32 8, i32 4)
  %group = call i32 @position(i32 %gx, i32 %gy, i32 %gz, i32 2, i32 3)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %x
  %biased = add i32 %id, %bias
  store volatile i32 %biased, ptr addrspace(5) %slot
  %doubled = call i32 @twice(ptr addrspace(5) %slot, i32 %y)
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %doubled, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = sub i32 95, %id
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %result = load i32, ptr addrspace(3) %theirs ; SEGMENT
  %odd = trunc i32 %id to i1 ; FLAT
  %lds = addrspacecast ptr addrspace(3) %theirs to ptr ; FLAT
  %stack = addrspacecast ptr addrspace(5) %slot to ptr ; FLAT
  %either = select i1 %odd, ptr %lds, ptr %stack ; FLAT
  %result = load volatile i32, ptr %either ; FLAT
  %tagged = add i32 %result, %group
  %address = getelementptr [96 x i32], ptr addrspace(1) %out, i32 %group, i32 %id
  store i32 %tagged, ptr addrspace(1) %address
  ret void
}

define internal i32 @position(i32 %x, i32 %y, i32 %z, i32 %width, i32 %height) {
  %plane = mul i32 %z, %height
  %row = add i32 %plane, %y
  %start = mul i32 %row, %width
  %sum = add i32 %start, %x
  ret i32 %sum
}

;--- image.ll
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %image) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %t = load <8 x i32>, ptr addrspace(4) %image
  %v = call <2 x float> @llvm.amdgcn.image.load.3d.v2f32.i32(i32 9, i32 %x, i32 2, i32 1, <8 x i32> %t, i32 0, i32 0)
  %p = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %x
  store <2 x float> %v, ptr addrspace(1) %p
  ret void
}

;--- check.py
import subprocess
from pathlib import Path
import numpy as np


def run(source, target, out, *options):
    llc = ["llc-22", "-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", "-o", "k.o"]
    subprocess.run(llc + f"-mcpu={target}".split(), input=source, text=True, check=True)
    subprocess.run(["ld.lld-22", "-shared", "k.o", "-o", "k.so"], check=True)
    np.save("out.npy", np.zeros(out.shape, out.dtype))
    subprocess.run(["swell", "run", "k.so", "--kernel=k", "--out=.", "--arg=out.npy", *options], check=True)
    np.testing.assert_array_equal(np.load("arg0.npy"), out, err_msg=target)


lines = Path("k.ll").read_text().splitlines()
items = np.arange(96, dtype=np.int32)
groups = np.arange(12, dtype=np.int32)[:, None]
for target in ("tahiti", "hawaii", "fiji", "gfx900", "gfx900 -mattr=+enable-flat-scratch", "gfx908", "gfx90a",
               "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1030 -mattr=+wavefrontsize64", "gfx1151",
               "gfx1200", "gfx1200 -mattr=+wavefrontsize64"):
    flat = target != "tahiti"
    source = "\n".join(line for line in lines if not line.endswith("SEGMENT" if flat else "FLAT"))
    want = np.where((items % 2 == 0) & flat, items + 1000, 2 * (95 - items + 1000)) + groups
    run(source, target, want, "--grid=2,3,2", "--block=8,4,3", "--arg=i32:1000")

image = np.arange(2 * 3 * 5 * 4, dtype=np.float16).reshape(2, 3, 5, 4)
np.save("image.npy", image)
for target in ("tahiti", "fiji", "gfx90a", "gfx1010"):
    want = image[1, 2][:, [0, 3]].astype(np.float32)
    run(Path("image.ll").read_text(), target, want, "--grid=1", "--block=5", "--arg=image:image.npy")

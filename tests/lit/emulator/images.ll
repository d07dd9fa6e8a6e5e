; Images and samplers, through llc's code, against NumPy.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: for cpu in gfx900 gfx1030 gfx1100 gfx1200; do \
; RUN:   llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=$cpu -filetype=obj k.ll -o k.o && \
; RUN:   ld.lld-22 -shared k.o -o k.so && %python check.py || exit 1; done

;--- k.ll
define amdgpu_kernel void @sample(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %io) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x float>, ptr addrspace(1) %io, i32 %i
  %at = load <4 x float>, ptr addrspace(1) %p
  %x = extractelement <4 x float> %at, i32 3
  %y = extractelement <4 x float> %at, i32 0
  %t = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %sampler
  %v = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, float %x, float %y, <8 x i32> %t, <4 x i32> %s, i1 false, i32 0, i32 0)
  store <4 x float> %v, ptr addrspace(1) %p
  ret void
}

; Copies green and alpha of each texel as halves, with 16-bit addresses, and reports the size.
define amdgpu_kernel void @copy(ptr addrspace(4) %from, ptr addrspace(4) %to, ptr addrspace(1) %size) {
  %x32 = call i32 @llvm.amdgcn.workitem.id.x()
  %y32 = call i32 @llvm.amdgcn.workitem.id.y()
  %z32 = call i32 @llvm.amdgcn.workitem.id.z()
  %x = trunc i32 %x32 to i16
  %y = trunc i32 %y32 to i16
  %z = trunc i32 %z32 to i16
  %f = load <8 x i32>, ptr addrspace(4) %from
  %t = load <8 x i32>, ptr addrspace(4) %to
  %v = call <2 x half> @llvm.amdgcn.image.load.3d.v2f16.i16(i32 10, i16 %x, i16 %y, i16 %z, <8 x i32> %f, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.3d.v2f16.i32(<2 x half> %v, i32 3, i32 %x32, i32 %y32, i32 %z32, <8 x i32> %t, i32 0, i32 0)
  %r = call <4 x float> @llvm.amdgcn.image.getresinfo.3d.v4f32.i32(i32 15, i32 0, <8 x i32> %f, i32 0, i32 0)
  store <4 x float> %r, ptr addrspace(1) %size
  ret void
}

;--- check.py
import subprocess
import numpy as np

random = np.random.default_rng(1)


def run(kernel, block, *arguments):
    command = ["swell", "run", "k.so", "--kernel", kernel, "--grid", "1", "--block", block]
    subprocess.run(command + ["--out", "."] + [f"--arg={a}" for a in arguments], check=True)


def texels(image, x, y, addressing):
    height, width = image.shape[:2]
    wrap = {
        "CLAMP_TO_EDGE": lambda c, n: np.clip(c, 0, n - 1),
        "REPEAT": lambda c, n: c % n,
        "MIRRORED_REPEAT": lambda c, n: np.minimum(c % (2 * n), 2 * n - 1 - c % (2 * n)),
        "CLAMP": lambda c, n: np.where((c >= 0) & (c < n), c, n),
    }[addressing]
    bordered = np.pad(image, ((0, 1), (0, 1), (0, 0)))
    return bordered[wrap(y.astype(int), height), wrap(x.astype(int), width)]


image = random.integers(0, 99, (4, 8, 4)).astype(np.float32)
np.save("image.npy", image)
x, y = random.integers(-80, 160, (2, 256)) / 8
for addressing in ("CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"):
    normalized = "REPEAT" in addressing
    flags = f"CLK_ADDRESS_{addressing}|CLK_NORMALIZED_COORDS_{str(normalized).upper()}"
    np.save("io.npy", np.stack([y / 4**normalized, x, x, x / 8**normalized], 1).astype(np.float32))
    run("sample", "256", "image:image.npy", f"sampler:{flags}", "io.npy")
    assert (np.load("arg2.npy") == texels(image, np.floor(x), np.floor(y), addressing)).all()

    run("sample", "256", "image:image.npy", f"sampler:{flags}|CLK_FILTER_LINEAR", "io.npy")
    (left, a), (top, b) = divmod(x - 0.5, 1), divmod(y - 0.5, 1)
    blend = sum(
        (u * v)[:, None] * texels(image, left + i, top + j, addressing)
        for i, u in enumerate((1 - a, a))
        for j, v in enumerate((1 - b, b))
    )
    assert (np.load("arg2.npy") == blend).all(), addressing

# One normalized channel reads as (r, 0, 0, 1).
np.save("grey.npy", np.full((2, 2), 51, np.uint8))
run("sample", "256", "image-norm:grey.npy", "sampler:0x12", "io.npy")
assert (np.load("arg2.npy") == np.float32([0.2, 0, 0, 1])).all()

# The block is larger than the source, which reads as zero there, and than the destination.
volume = random.integers(1, 99, (2, 3, 5, 4)).astype(np.float32)
np.save("volume.npy", volume)
np.save("to.npy", np.ones((3, 3, 4, 2), np.float16))
np.save("size.npy", np.zeros(4, np.int32))
run("copy", "6,4,3", "image:volume.npy", "image:to.npy", "size.npy")
assert (np.load("arg0.npy") == volume).all()
assert (np.load("arg1.npy")[:2] == volume[:, :, :4, 1::2]).all()
assert (np.load("arg1.npy")[2] == 0).all()
assert np.load("arg2.npy").tolist() == [5, 3, 2, 1]

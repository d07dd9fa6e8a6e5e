; Loading, arguments and the command line, on llc's code.
; RUN: rm -rf %t && split-file %s %t && cd %t && %python make.py
; RUN: llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj k.ll -o k.o
; RUN: ld.lld-22 -shared k.o -o k.so
; DEFINE: %{show} = %python -c "import numpy, sys; print(numpy.load(sys.argv[1]).tolist())"
; DEFINE: %{one} = --grid 1 --block 1

; A recursive call through a relocated pointer, with either kind of hash table.
; RUN: swell run k.so --kernel calls --grid 1 --block 4 --arg out.npy --arg i32:10 --out new/folder
; RUN: %{show} new/folder/arg0.npy | FileCheck %s --check-prefix=CALLS
; RUN: ld.lld-22 -shared --hash-style=gnu k.o -o gnu.so
; RUN: swell run gnu.so --kernel calls --grid 1 --block 4 --arg out.npy --arg i32:10 --out .
; RUN: %{show} arg0.npy | FileCheck %s --check-prefix=CALLS
; CALLS: [55, 66, 78, 91]

; A fault writes nothing, and --stack cures this one.
; RUN: not swell run k.so --kernel calls %{one} --arg out.npy --arg i32:5000 --out none 2>&1 | FileCheck %s --check-prefix=STACK
; RUN: not test -e none
; RUN: swell run k.so --kernel calls %{one} --arg out.npy --arg i32:5000 --stack 200000
; STACK: out of bounds at scratch address
; STACK: (sum+0x{{.*}}): scratch_store

; RUN: swell run k.so --kernel values --grid 3,2 --block 40 --arg out.npy --arg i8:-2 --arg f16:1.5 \
; RUN:   --arg local:10 --arg local:8 --lds 3 --out . --stats | FileCheck %s --check-prefix=STATS
; RUN: %{show} arg0.npy | FileCheck %s --check-prefix=VALUES
; VALUES: [-2, 15872, 13, 3]
; STATS: work-groups: 6
; STATS-NEXT: waves: 12
; STATS-NEXT: instructions: {{[1-9]}}
; STATS: cycles: {{[1-9]}}
; RUN: swell run --stats k.so --kernel values --grid 3,2 --block 40 --arg out.npy --arg i8:-2 \
; RUN:   --arg f16:1.5 --arg local:10 --arg local:8 | FileCheck %s --check-prefix=STATS

; RUN: %python errors.py

; An array that the host has no room for is refused.
; RUN: cp out.npy huge.npy
; RUN: truncate -s 1G huge.npy
; RUN: %if !asan %{ (ulimit -v 200000 && not swell run k.so --kernel calls %{one} --arg huge.npy 2>&1) | FileCheck %s --check-prefix=HOST %}
; HOST: the host has too little memory to read 'huge.npy'
; RUN: rm huge.npy

;--- k.ll
@table = addrspace(1) externally_initialized global ptr @sum

define i32 @sum(i32 %n) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %zero, label %more
zero:
  ret i32 0
more:
  %less = sub i32 %n, 1
  %rest = call i32 @sum(i32 %less)
  %sum = add i32 %rest, %n
  ret i32 %sum
}

define amdgpu_kernel void @calls(ptr addrspace(1) %out, i32 %n) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %function = load ptr, ptr addrspace(1) @table
  %m = add i32 %n, %i
  %sum = call i32 %function(i32 %m)
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @values(ptr addrspace(1) %out, i8 %byte, half %half, ptr addrspace(3) %first, ptr addrspace(3) %second) {
  %a = sext i8 %byte to i32
  %bits = bitcast half %half to i16
  %b = zext i16 %bits to i32
  %c = ptrtoint ptr addrspace(3) %second to i32
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %groups, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}

;--- make.py
import numpy as np

np.save("out.npy", np.zeros(4, np.int32))
np.save("text.npy", np.array(["a"]))
np.save("double.npy", np.zeros((2, 2)))
open("short.npy", "wb").write(open("out.npy", "rb").read()[:-1])
open("empty.npy", "wb").close()

;--- errors.py
import random
import subprocess


def run(arguments):
    result = subprocess.run(["swell", "run", *arguments.split()], capture_output=True)
    return result.returncode, result.stderr.decode(errors="replace")


ONE = "--grid 1 --block 1"
CALLS = f"k.so --kernel calls {ONE}"
for status, arguments, message in [
    (1, f"missing.so --kernel calls {ONE}", "cannot read 'missing.so'"),
    (1, f"k.o --kernel calls {ONE}", "not loadable"),
    (1, f"k.so --kernel other {ONE}", "no kernel 'other'; the metadata lists 'calls', 'values'"),
    (1, f"{CALLS} --arg out.npy", "takes 2 arguments, but 1 were given"),
    (1, f"{CALLS} --arg out.npy --arg i64:1", "argument 1 of kernel 'calls' has 4 bytes, but 8"),
    (1, f"{CALLS} --arg local:4 --arg i32:1", "must be a buffer"),
    (1, f"{CALLS} --arg null --arg i32:1", "near no allocation"),
    (1, f"{CALLS} --arg out.npy --arg i32:1 --lds 65537", "65537 bytes of LDS"),
    (1, f"{CALLS} --arg out.npy --arg i32:1 --stack 999999999", "scratch for each lane"),
    (1, f"{CALLS} --arg text.npy --arg i32:1", "does not hold numbers"),
    (1, f"{CALLS} --arg short.npy --arg i32:1", "has 15 bytes of data, but its shape needs 16"),
    (1, f"{CALLS} --arg empty.npy --arg i32:1", "not a .npy file"),
    (1, f"{CALLS} --arg image:double.npy --arg i32:1", "has no image format"),
    (1, "k.so --kernel calls --grid 1 --block 64,64", "at most 1024 work-items"),
    (2, f"{CALLS} --arg i8:128", "'128' is not a signed 8-bit integer"),
    (2, f"{CALLS} --arg u32:-1", "not an unsigned 32-bit integer"),
    (2, f"{CALLS} --arg f32:one", "not a number"),
    (2, f"{CALLS} --arg bytes:123", "hexadecimal"),
    (2, f"{CALLS} --arg sampler:0x30", "not a valid combination"),
    (2, f"{CALLS} --arg 5", "is none of"),
    (2, "k.so --kernel calls --grid 0 --block 1", "--grid"),
    (2, "k.so --kernel calls --grid 1,1,1,1 --block 1", "--grid"),
    (2, f"k.so {ONE}", "--kernel"),
]:
    got = run(arguments)
    assert got[0] == status and message in got[1], (arguments, got)

# A damaged object runs or is refused; it never brings the emulator down.
generator = random.Random(1)
original = open("k.so", "rb").read()
for trial in range(200):
    damaged = bytearray(original[: generator.randrange(4, len(original))] if trial < 20 else original)
    for _ in range(4):
        damaged[generator.randrange(4, len(damaged))] = generator.randrange(256)
    open("damaged.so", "wb").write(damaged)
    got = run(f"damaged.so --kernel calls {ONE} --arg out.npy --arg i32:3 --max-instructions 9999")
    assert got[0] in (0, 1), (trial, got)

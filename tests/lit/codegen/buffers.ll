; Buffer loads, stores and atomics, with uniform and divergent descriptors. The flags 822173696 ask
; for the range check of a raw buffer, and 16867328 for that of a structured one.
; RUN: %differential

; CASE
; WANT np.where((x & 63) < 47, memory[(x & 63) + 1], 0)
define i32 @load_with_range_check(ptr addrspace(1) %memory, i32 %x) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %memory, i16 0, i64 192, i32 822173696)
  %index = and i32 %x, 63
  %bytes = shl i32 %index, 2
  %offset = add i32 %bytes, 4
  %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  ret i32 %r
}

; CASE
; WANT memory.view("u1")[(x & 255) + (u & 255)]
define i8 @load_byte_with_scalar_offset(ptr addrspace(1) %memory, i32 %x, i32 %u) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %memory, i16 0, i64 4096, i32 822173696)
  %offset = and i32 %x, 255
  %base = and i32 %u, 255
  %r = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %buffer, i32 %offset, i32 %base, i32 1)
  ret i8 %r
}

; CASE
; WANT np.stack([memory[(x & 7) * 16 + (y & 3) + k] for k in range(4)], 1)
define <4 x i32> @divergent_descriptor_and_scalar_offset(ptr addrspace(1) %memory, i32 %x, i32 %y) {
  %row = and i32 %x, 7
  %start = getelementptr [16 x i32], ptr addrspace(1) %memory, i32 %row
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %start, i16 0, i64 64, i32 822173696)
  %column = and i32 %y, 3
  %base = shl i32 %column, 2
  %r = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %buffer, i32 0, i32 %base, i32 0)
  ret <4 x i32> %r
}

; CASE
; WANT memory[i * 4 + 2]
; HOLDS after["memory"].view("u2")[i * 8 + (y & 1)] == x
define i32 @structured(ptr addrspace(1) %memory, i32 %i, i16 %x, i32 %y) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %memory, i16 16, i64 256, i32 16867328)
  %half = and i32 %y, 1
  %offset = shl i32 %half, 1
  call void @llvm.amdgcn.struct.ptr.buffer.store.i16(i16 %x, ptr addrspace(8) %buffer, i32 %i, i32 %offset, i32 0, i32 0)
  %r = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %i, i32 8, i32 0, i32 0)
  ret i32 %r
}

; CASE
; WANT memory[i] + x
; HOLDS after["memory"][i] == y
define i32 @atomics(ptr addrspace(1) %memory, i32 %i, i32 %x, i32 %y) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %memory, i16 0, i64 4096, i32 822173696)
  %offset = shl i32 %i, 2
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 %x, ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  %expected = add i32 %old, %x
  %r = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32(i32 %y, i32 %expected, ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  ret i32 %r
}

; CASE
; WANT memory[(u & 15) + 7] ^ memory[(x & 15) + 7] ^ memory[5]
define i32 @scalar_loads(ptr addrspace(1) %memory, i32 %u, i32 %x) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %memory, i16 0, i64 4096, i32 822173696)
  %bits = ptrtoint ptr addrspace(8) %buffer to i128
  %words = bitcast i128 %bits to <4 x i32>
  %u4 = shl i32 %u, 2
  %uniform = and i32 %u4, 60
  %x4 = shl i32 %x, 2
  %divergent = and i32 %x4, 60
  %a8 = call <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32> %words, i32 %uniform, i32 0)
  %b8 = call <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32> %words, i32 %divergent, i32 0)
  %c = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %words, i32 20, i32 0)
  %a = extractelement <8 x i32> %a8, i32 7
  %b = extractelement <8 x i32> %b8, i32 7
  %ab = xor i32 %a, %b
  %r = xor i32 %ab, %c
  ret i32 %r
}

; The flags ask for elements of four 32-bit floats, with the channels in order.
; CASE
; WANT memory.reshape(-1, 4)[i + 64]
; HOLDS after["memory"].reshape(-1, 4)[i] == memory.reshape(-1, 4)[i + 64]
define <4 x i32> @formatted(ptr addrspace(1) %memory, i32 %i) {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %memory, i16 16, i64 256, i32 262060)
  %from = add i32 %i, 64
  %element = call <4 x float> @llvm.amdgcn.struct.ptr.buffer.load.format.v4f32(ptr addrspace(8) %buffer, i32 %from, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.struct.ptr.buffer.store.format.v4f32(<4 x float> %element, ptr addrspace(8) %buffer, i32 %i, i32 0, i32 0, i32 0)
  %r = bitcast <4 x float> %element to <4 x i32>
  ret <4 x i32> %r
}

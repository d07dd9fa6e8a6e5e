; Image loads, stores, samples and queries, with uniform and divergent descriptors.
; RUN: %differential

; CASE
; WANT image[y & 3, x & 7]
define <4 x float> @load(ptr addrspace(4) %image, i32 %x, i32 %y) {
  %t = load <8 x i32>, ptr addrspace(4) %image
  %column = and i32 %x, 7
  %row = and i32 %y, 3
  %r = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32.v8i32(i32 15, i32 %column, i32 %row, <8 x i32> %t, i32 0, i32 0)
  ret <4 x float> %r
}

; CASE
; WANT image[2, x & 7, 1] - image[2, x & 7, 3]
define float @load_some_channels(ptr addrspace(4) %image, i32 %x) {
  %t = load <8 x i32>, ptr addrspace(4) %image
  %column = and i32 %x, 7
  %all = call <4 x float> @llvm.amdgcn.image.load.mip.2d.v4f32.i32.v8i32(i32 15, i32 %column, i32 2, i32 0, <8 x i32> %t, i32 0, i32 0)
  %green = extractelement <4 x float> %all, i32 1
  %alpha = extractelement <4 x float> %all, i32 3
  %r = fsub float %green, %alpha
  ret float %r
}

; The coordinates are uniform, and so is the texel.
; CASE
; WANT image[1, u & 7, ::2]
define <2 x float> @load_with_a_mask(ptr addrspace(4) %image, i32 %u) {
  %t = load <8 x i32>, ptr addrspace(4) %image
  %column = and i32 %u, 7
  %r = call <2 x float> @llvm.amdgcn.image.load.2d.v2f32.i32.v8i32(i32 5, i32 %column, i32 1, <8 x i32> %t, i32 0, i32 0)
  ret <2 x float> %r
}

; CASE
; WANT volume[z & 1, y & 1, x & 3]
define <4 x half> @load_halves_at_short_coordinates(ptr addrspace(4) %volume, i16 %x, i16 %y, i16 %z) {
  %t = load <8 x i32>, ptr addrspace(4) %volume
  %column = and i16 %x, 3
  %row = and i16 %y, 1
  %slice = and i16 %z, 1
  %r = call <4 x half> @llvm.amdgcn.image.load.3d.v4f16.i16.v8i32(i32 15, i16 %column, i16 %row, i16 %slice, <8 x i32> %t, i32 0, i32 0)
  ret <4 x half> %r
}

; The load before the store must see the old texel.
; CASE block=32
; WANT image.reshape(32, 4)
; HOLDS after["image"].reshape(32, 4) == x
define <4 x float> @load_then_store(ptr addrspace(4) %image, i32 %i, <4 x float> %x) {
  %t = load <8 x i32>, ptr addrspace(4) %image
  %column = and i32 %i, 7
  %row = lshr i32 %i, 3
  %r = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32.v8i32(i32 15, i32 %column, i32 %row, <8 x i32> %t, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2d.v4f32.i32.v8i32(<4 x float> %x, i32 15, i32 %column, i32 %row, <8 x i32> %t, i32 0, i32 0)
  ret <4 x float> %r
}

; CASE block=32
; WANT x.astype("f4") - image.reshape(32, 4)
define <4 x float> @load_again_after_a_store(ptr addrspace(4) %image, i32 %i, <4 x half> %x) {
  %t = load <8 x i32>, ptr addrspace(4) %image
  %column = and i32 %i, 7
  %row = lshr i32 %i, 3
  %old = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32.v8i32(i32 15, i32 %column, i32 %row, <8 x i32> %t, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2d.v4f16.i32.v8i32(<4 x half> %x, i32 15, i32 %column, i32 %row, <8 x i32> %t, i32 0, i32 0)
  %new = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32.v8i32(i32 15, i32 %column, i32 %row, <8 x i32> %t, i32 0, i32 0)
  %r = fsub <4 x float> %new, %old
  ret <4 x float> %r
}

; CASE
; WANT image[np.clip(y, 0, 3).astype(int), np.clip(x, 0, 7).astype(int)]
define <4 x float> @sample_nearest(ptr addrspace(4) %image, ptr addrspace(4) %nearest, float %x, float %y) {
  %t = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %nearest
  %r = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32.v8i32.v4i32(i32 15, float %x, float %y, <8 x i32> %t, <4 x i32> %s, i1 false, i32 0, i32 0)
  ret <4 x float> %r
}

; CASE
; WANT np.interp(x, np.arange(8) + 0.5, image[1, :, 2])
define float @sample_linear(ptr addrspace(4) %image, ptr addrspace(4) %linear, float %x) {
  %t = load <8 x i32>, ptr addrspace(4) %image
  %s = load <4 x i32>, ptr addrspace(4) %linear
  %r = call float @llvm.amdgcn.image.sample.l.2d.f32.f32.v8i32.v4i32(i32 4, float %x, float 1.5, float 0.0, <8 x i32> %t, <4 x i32> %s, i1 false, i32 0, i32 0)
  ret float %r
}

; Nine addresses are more than the instruction can name one by one.
; CASE
define <4 x float> @sample_with_gradients(ptr addrspace(4) %volume, ptr addrspace(4) %linear, float %x, float %y, float %z) {
  %t = load <8 x i32>, ptr addrspace(4) %volume
  %s = load <4 x i32>, ptr addrspace(4) %linear
  %r = call <4 x float> @llvm.amdgcn.image.sample.d.3d.v4f32.f32.f32.v8i32.v4i32(i32 15, float 0.0, float %z, float 0.5, float %x, float 0.0, float 1.0, float %x, float %y, float %z, <8 x i32> %t, <4 x i32> %s, i1 false, i32 0, i32 0)
  ret <4 x float> %r
}

; CASE
define <4 x float> @sample_at_half_coordinates(ptr addrspace(4) %volume, ptr addrspace(4) %linear, half %x, half %y, half %z) {
  %t = load <8 x i32>, ptr addrspace(4) %volume
  %s = load <4 x i32>, ptr addrspace(4) %linear
  %r = call <4 x float> @llvm.amdgcn.image.sample.lz.3d.v4f32.f16.v8i32.v4i32(i32 15, half %x, half %y, half %z, <8 x i32> %t, <4 x i32> %s, i1 false, i32 0, i32 0)
  ret <4 x float> %r
}

; CASE
; WANT [4, 3, 2, 1]
define <4 x i32> @query(ptr addrspace(4) %volume) {
  %t = load <8 x i32>, ptr addrspace(4) %volume
  %size = call <4 x float> @llvm.amdgcn.image.getresinfo.3d.v4f32.i32.v8i32(i32 15, i32 0, <8 x i32> %t, i32 0, i32 0)
  %r = bitcast <4 x float> %size to <4 x i32>
  ret <4 x i32> %r
}

; CASE
; WANT where(z[:, None] & 1, image[3, x & 3], other[3, x & 3])
define <4 x float> @divergent_image(ptr addrspace(4) %image, ptr addrspace(4) %other, i32 %x, i32 %z) {
  %odd = trunc i32 %z to i1
  %p = select i1 %odd, ptr addrspace(4) %image, ptr addrspace(4) %other
  %t = load <8 x i32>, ptr addrspace(4) %p
  %column = and i32 %x, 3
  %r = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32.v8i32(i32 15, i32 %column, i32 3, <8 x i32> %t, i32 0, i32 0)
  ret <4 x float> %r
}

; Four pairings of image and sampler, inside a divergent loop.
; CASE
define <4 x float> @divergent_image_and_sampler(ptr addrspace(4) %image, ptr addrspace(4) %other, ptr addrspace(4) %nearest, ptr addrspace(4) %linear, float %x, float %y, i32 %z) {
entry:
  %start = and i32 %z, 31
  br label %loop
loop:
  %bits = phi i32 [ %start, %entry ], [ %rest, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %r, %loop ]
  %rest = lshr i32 %bits, 1
  %first = trunc i32 %bits to i1
  %second = trunc i32 %rest to i1
  %p = select i1 %first, ptr addrspace(4) %image, ptr addrspace(4) %other
  %q = select i1 %second, ptr addrspace(4) %nearest, ptr addrspace(4) %linear
  %t = load <8 x i32>, ptr addrspace(4) %p
  %s = load <4 x i32>, ptr addrspace(4) %q
  %texel = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32.v8i32.v4i32(i32 15, float %x, float %y, <8 x i32> %t, <4 x i32> %s, i1 false, i32 0, i32 0)
  %r = fadd <4 x float> %sum, %texel
  %done = icmp eq i32 %rest, 0
  br i1 %done, label %exit, label %loop
exit:
  ret <4 x float> %r
}

; CASE block=8
; HOLDS after["image"][0, :4] == x[1::2]
; HOLDS after["other"][0, :4] == x[::2]
define i32 @store_to_divergent_images(ptr addrspace(4) %image, ptr addrspace(4) %other, i32 %i, <4 x float> %x) {
  %odd = trunc i32 %i to i1
  %p = select i1 %odd, ptr addrspace(4) %image, ptr addrspace(4) %other
  %t = load <8 x i32>, ptr addrspace(4) %p
  %column = lshr i32 %i, 1
  call void @llvm.amdgcn.image.store.2d.v4f32.i32.v8i32(<4 x float> %x, i32 15, i32 %column, i32 0, <8 x i32> %t, i32 0, i32 0)
  ret i32 %column
}

; Inline assembly: constraints, operand modifiers, clobbers and labels.
; RUN: %differential

; CASE
; WANT x << 8 | y >> 24
define i32 @vector_operands(i32 %x, i32 %y) {
  %r = call i32 asm "V_PERM_B32 $0, $1, $2, $3;", "=v,v,v,v"(i32 %x, i32 %y, i32 100992003)
  ret i32 %r
}

; CASE
; WANT u & ~v
define i64 @scalar_pairs(i64 %u, i64 %v) {
  %a = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %u)
  %b = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %v)
  %r = call i64 asm "s_and_not1_b64 $0, $1, $2", "=s,s,s,~{scc}"(i64 %a, i64 %b)
  ret i64 %r
}

; CASE
; WANT x + 1000 - 7 + 0x12345
define i32 @immediates(i32 %x) {
  %a = call i32 asm "v_add_nc_u32 $0, $2, $1", "=v,v,i"(i32 %x, i32 1000)
  %b = call i32 asm "v_add_nc_u32 $0, $2, $1", "=v,v,I"(i32 %a, i32 -7)
  %r = call i32 asm "v_add_nc_u32 $0, ${2:c}, $1", "=v,v,n"(i32 %b, i32 74565)
  ret i32 %r
}

; The tied input is still needed afterwards.
; CASE
; WANT (z + x * y) * z
define float @tied_operand(float %x, float %y, float %z) {
  %a = call float asm "v_fmac_f32 $0, $1, $2", "=v,v,v,0"(float %x, float %y, float %z)
  %r = fmul float %a, %z
  ret float %r
}

; CASE
; WANT (x ^ 5) + y + x
define i32 @early_clobber(i32 %x, i32 %y) {
  %r = call i32 asm "v_xor_b32 $0, 5, $1\0Av_add3_u32 $0, $0, $2, $1", "=&v,v,v"(i32 %x, i32 %y)
  ret i32 %r
}

; CASE
; WANT (x + y) ^ ballot(x + y < x)
define i32 @two_results(i32 %x, i32 %y) {
  %both = call { i32, i32 } asm "v_add_co_u32 $0, $1, $2, $3", "=v,=s,v,v"(i32 %x, i32 %y) convergent
  %sum = extractvalue { i32, i32 } %both, 0
  %carries = extractvalue { i32, i32 } %both, 1
  %r = xor i32 %sum, %carries
  ret i32 %r
}

; CASE
; WANT (x - y + 77) * x
define i32 @named_registers(i32 %x, i32 %y) {
  %a = call i32 asm "v_sub_nc_u32 v0, v1, v40\0Av_add_nc_u32 v0, s40, v0", "={v0},{v1},{v40},{s40}"(i32 %x, i32 %y, i32 77)
  %r = mul i32 %a, %x
  ret i32 %r
}

; CASE
; WANT x << 3
define i64 @named_register_pairs(i64 %x) {
  %r = call i64 asm "v_lshlrev_b64 v[5:6], 3, v[2:3]", "={v[5:6]},{v[2:3]}"(i64 %x)
  ret i64 %r
}

; Values of every kind are live across code that overwrites the low registers.
; CASE
; WANT where(x < y, x + u, y ^ v)
define i32 @clobbers(i32 %x, i32 %y, i32 %u, i32 %v) {
  %c = icmp ult i32 %x, %y
  call void asm sideeffect "v_mov_b32 v0, 0\0Av_mov_b32 v1, 0\0Av_mov_b32 v2, 0\0Av_mov_b32 v3, 0\0As_mov_b64 s[0:1], 0\0As_mov_b64 s[2:3], 0\0As_mov_b64 s[4:5], 0\0As_mov_b64 s[6:7], 0\0As_mov_b32 vcc_lo, 0\0As_cmp_eq_u32 0, 1", "~{v0},~{v1},~{v[2:3]},~{s[0:3]},~{s4},~{s5},~{s[6:7]},~{vcc},~{scc}"()
  %a = add i32 %x, %u
  %b = xor i32 %y, %v
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

; The descriptor must count a register that only the assembly uses.
; CASE
; WANT x
define i32 @a_high_clobber(i32 %x) {
  %r = call i32 asm "v_mov_b32 v120, $1\0Av_mov_b32 $0, v120", "=v,v,~{v120}"(i32 %x)
  ret i32 %r
}

; CASE
; WANT x + y[:, 0]
define half @narrow_operands(half %x, <2 x half> %y) {
  %twice = insertelement <2 x half> zeroinitializer, half %x, i32 0
  %sum = call <2 x half> asm "v_pk_add_f16 $0, $1, $2", "=v,v,v"(<2 x half> %twice, <2 x half> %y)
  %r = extractelement <2 x half> %sum, i32 0
  ret half %r
}

; CASE
; WANT memory[:256].reshape(64, 4)
define <4 x i32> @a_load_with_its_wait(ptr addrspace(1) %memory, i32 %i) {
  %p = getelementptr <4 x i32>, ptr addrspace(1) %memory, i32 %i
  %r = call <4 x i32> asm sideeffect "global_load_b128 $0, $1, off\0As_waitcnt vmcnt(0)", "=v,v"(ptr addrspace(1) %p)
  ret <4 x i32> %r
}

; CASE
; WANT x - memory[i]
define i32 @memory_clobber(ptr addrspace(1) %memory, i32 %i, i32 %x) {
  %p = getelementptr i32, ptr addrspace(1) %memory, i32 %i
  %old = load i32, ptr addrspace(1) %p
  call void asm sideeffect "global_store_b32 $0, $1, off\0As_waitcnt_vscnt null, 0", "v,v,~{memory}"(ptr addrspace(1) %p, i32 %x)
  %new = load i32, ptr addrspace(1) %p
  %r = sub i32 %new, %old
  ret i32 %r
}

; CASE
; WANT x + where(lane % 16, at(x, lane - 1), 0)
define i32 @dpp_modifiers(i32 %x) {
  %r = call i32 asm "v_add_nc_u32_dpp $0, $1, $1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1", "=v,v"(i32 %x) convergent
  ret i32 %r
}

; CASE
; WANT x << 5
define i32 @a_loop_with_a_label(i32 %x) {
  %r = call i32 asm "s_mov_b32 s20, 5 ; turns\0Aagain${:uid}:\0Av_add_nc_u32 $0, $0, $0\0As_sub_u32 s20, s20, 1\0As_cmp_lg_u32 s20, 0\0As_cbranch_scc1 again${:uid}", "=v,0,~{s20},~{scc}"(i32 %x)
  ret i32 %r
}

; A scalar result is uniform, until lanes carry it out of different branches.
; CASE
; WANT where(x & 1, 11, 22)
define i32 @scalar_results_meet(i32 %x) {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %else
then:
  %a = call i32 asm sideeffect "s_mov_b32 $0, 11", "=s"()
  br label %join
else:
  %b = call i32 asm sideeffect "s_mov_b32 $0, 22", "=s"()
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}

; CASE
; WANT where(x < y, y, 3)
define i32 @a_lane_mask_operand(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  %r = call i32 asm "v_cndmask_b32 $0, 3, $1, $2", "=v,v,s"(i32 %y, i32 %mask)
  ret i32 %r
}

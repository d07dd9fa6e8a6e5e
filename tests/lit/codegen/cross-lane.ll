; Operations between the lanes of a wave, with all lanes on and under divergent branches.
; RUN: %differential

; CASE
; WANT ballot(x < y)
define i32 @ballot(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  ret i32 %r
}

; CASE
; WANT ballot(x & 1 == 1)
define i64 @ballot_wider_than_the_wave(i32 %x) {
  %c = trunc i32 %x to i1
  %r = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
  ret i64 %r
}

; A condition made outside the branch has bits for lanes that are now off.
; CASE
; WANT where(x & 1, ballot((x & 1 == 1) & (y >= x)), 7)
define i32 @ballot_counts_active_lanes_only(i32 %x, i32 %y) {
entry:
  %less = icmp ult i32 %y, %x
  %c = xor i1 %less, true
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %join
then:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  br label %join
join:
  %r = phi i32 [ %b, %then ], [ 7, %entry ]
  ret i32 %r
}

; CASE
; WANT where(x & 1, ballot(x & 1 == 1), ballot(x & 1 == 0))
define i32 @ballot_on_both_sides(i32 %x, i32 %u) {
entry:
  %odd = trunc i32 %x to i1
  %always = icmp ne i32 %u, 0
  br i1 %odd, label %then, label %else
then:
  %a = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br label %join
else:
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 %always)
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r
}

; The second ballot looks like the first, which dominates it, and has fewer lanes.
; CASE
; WANT where(x & 1, ballot((y < x) & (x & 1 == 0)), 0)
define i32 @ballots_are_not_merged(i32 %x, i32 %y) {
entry:
  %c = icmp ult i32 %y, %x
  %all = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %join
then:
  %some = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  %rest = xor i32 %all, %some
  br label %join
join:
  %r = phi i32 [ %rest, %then ], [ 0, %entry ]
  ret i32 %r
}

; Each lane keeps the ballot of the iteration in which it left.
; CASE
; WANT np.choose(x & 3, [ballot(x & 3 >= n) for n in range(4)])
define i32 @ballot_leaves_a_divergent_loop(i32 %x) {
entry:
  %last = and i32 %x, 3
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %b = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %next = add i32 %n, 1
  %done = icmp eq i32 %n, %last
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %b
}

; CASE
; WANT ballot(signed(x) < signed(y)) ^ ballot(z > 1)
define i32 @compare_masks(i64 %x, i64 %y, float %z) {
  %a = call i32 @llvm.amdgcn.icmp.i32.i64(i64 %x, i64 %y, i32 40)
  %b = call i32 @llvm.amdgcn.fcmp.i32.f32(float %z, float 1.0, i32 2)
  %r = xor i32 %a, %b
  ret i32 %r
}

; CASE
; WANT where(u >> lane & 1, x, 5)
define i32 @inverse_ballot(i32 %u, i32 %x) {
  %c = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 %u)
  %r = select i1 %c, i32 %x, i32 5
  ret i32 %r
}

; CASE
; WANT x + [bin(m).count("1") for m in u & (1 << lane) - 1]
define i32 @count_lower_lanes(i32 %u, i32 %x) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 %u, i32 %x)
  %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %r
}

; CASE
; WANT at(x, u) + at(x, 31)
define i64 @readlane(i64 %x, i32 %u) {
  %lane = and i32 %u, 31
  %a = call i64 @llvm.amdgcn.readlane.i64(i64 %x, i32 %lane)
  %b = call i64 @llvm.amdgcn.readlane.i64(i64 %x, i32 31)
  %r = add i64 %a, %b
  ret i64 %r
}

; CASE
; WANT at(x, 9) + at(y, 0)[:, 1]
define half @read_narrow_values(half %x, <2 x half> %y) {
  %a = call half @llvm.amdgcn.readlane.f16(half %x, i32 9)
  %pair = call <2 x half> @llvm.amdgcn.readfirstlane.v2f16(<2 x half> %y)
  %b = extractelement <2 x half> %pair, i32 1
  %r = fadd half %a, %b
  ret half %r
}

; Lane 2 is off where it is read, so its value must be computed before the branch.
; CASE
; WANT where(lane > 4, at(x * y, 2) + at(x, 5), 0)
define i32 @read_an_inactive_lane(i32 %i, i32 %x, i32 %y) {
entry:
  %product = mul i32 %x, %y
  %keep = call i32 @llvm.amdgcn.readlane.i32(i32 %product, i32 2)
  %lane = and i32 %i, 31
  %c = icmp ugt i32 %lane, 4
  br i1 %c, label %then, label %join
then:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %sum = add i32 %keep, %first
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 0, %entry ]
  ret i32 %r
}

; A waterfall loop written by hand: one turn for each distinct key.
; CASE
; WANT np.choose(x & 3, [ballot(x & 3 == n) for n in range(4)])
define i32 @match_any(i32 %x) {
entry:
  %key = and i32 %x, 3
  br label %loop
loop:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %key)
  %mine = icmp eq i32 %first, %key
  %peers = call i32 @llvm.amdgcn.ballot.i32(i1 %mine)
  br i1 %mine, label %exit, label %loop
exit:
  ret i32 %peers
}

; CASE
; WANT where(lane == v & 31, u, x) + x
define i64 @writelane(i64 %x, i64 %u, i32 %v) {
  %lane = and i32 %v, 31
  %a = call i64 @llvm.amdgcn.writelane.i64(i64 %u, i32 %lane, i64 %x)
  %r = add i64 %a, %x
  ret i64 %r
}

; CASE
; WANT where(lane == 3, 123456, u)
define i32 @writelane_into_a_uniform_value(i32 %u) {
  %r = call i32 @llvm.amdgcn.writelane.i32(i32 123456, i32 3, i32 %u)
  ret i32 %r
}

; CASE
; WANT at(x, lane ^ 1)
define i32 @dpp_quad_permute(i32 %x) {
  %r = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %x, i32 177, i32 15, i32 15, i1 true)
  ret i32 %r
}

; CASE
; WANT where(lane % 16 >= 3, at(x, lane - 3), y) + y
define i64 @dpp_shift_keeps_the_old_value(i64 %x, i64 %y) {
  %a = call i64 @llvm.amdgcn.update.dpp.i64(i64 %y, i64 %x, i32 275, i32 15, i32 15, i1 false)
  %r = add i64 %a, %y
  ret i64 %r
}

; CASE
; WANT where((lane >= 16) & (lane & 4 == 0), at(x, lane ^ 15), 2.5)
define float @dpp_row_and_bank_masks(float %x) {
  %r = call float @llvm.amdgcn.update.dpp.f32(float 2.5, float %x, i32 320, i32 2, i32 5, i1 false)
  ret float %r
}

; CASE
; WANT where(lane % 16 < 15, u, 0)
define i32 @dpp_of_a_uniform_value(i32 %u) {
  %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 9, i32 %u, i32 257, i32 15, i32 15, i1 true)
  ret i32 %r
}

; CASE
; WANT at(x, lane ^ 7)
define i32 @dpp8(i32 %x) {
  %r = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %x, i32 342391)
  ret i32 %r
}

; CASE
; WANT x.reshape(-1, 32).cumsum(1).ravel()
define i32 @inclusive_scan(i32 %i, i32 %x) {
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 false)
  %s1 = add i32 %x, %a
  %b = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s1, i32 274, i32 15, i32 15, i1 false)
  %s2 = add i32 %s1, %b
  %c = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s2, i32 276, i32 15, i32 15, i1 false)
  %s3 = add i32 %s2, %c
  %d = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %s3, i32 280, i32 15, i32 15, i1 false)
  %s4 = add i32 %s3, %d
  %across = call i32 @llvm.amdgcn.permlanex16.i32(i32 %s4, i32 %s4, i32 -1, i32 -1, i1 false, i1 false)
  %e = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %across, i32 228, i32 10, i32 15, i1 false)
  %r = add i32 %s4, %e
  ret i32 %r
}

; CASE
; WANT at(x, lane & 16 | where(lane & 8, v, u) >> lane % 8 * 4 & 15)
define i64 @permlane16(i64 %x, i64 %y, i32 %u, i32 %v) {
  %r = call i64 @llvm.amdgcn.permlane16.i64(i64 %y, i64 %x, i32 %u, i32 %v, i1 false, i1 false)
  ret i64 %r
}

; CASE
; WANT where(y & 1, where(at(y, lane ^ 16) & 1, at(x, lane ^ 16), y), 0)
define i32 @permlanex16_from_inactive_lanes(i32 %x, i32 %y) {
entry:
  %odd = trunc i32 %y to i1
  br i1 %odd, label %then, label %join
then:
  %p = call i32 @llvm.amdgcn.permlanex16.i32(i32 %y, i32 %x, i32 1985229328, i32 -19088744, i1 false, i1 false)
  br label %join
join:
  %r = phi i32 [ %p, %then ], [ 0, %entry ]
  ret i32 %r
}

; CASE
; WANT at(x, (y & 31) + 3)
define i32 @backward_permute(i32 %x, i32 %y) {
  %lane = and i32 %y, 31
  %bytes = shl i32 %lane, 2
  %address = add i32 %bytes, 12
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %x)
  ret i32 %r
}

; CASE
; WANT at(x, lane - 5)
define i32 @forward_permute(i32 %i, i32 %x) {
  %lane = add i32 %i, 5
  %address = shl i32 %lane, 2
  %r = call i32 @llvm.amdgcn.ds.permute(i32 %address, i32 %x)
  ret i32 %r
}

; CASE
; WANT at(x, lane ^ 16) - at(x, lane ^ 3)
define i32 @swizzle(i32 %x) {
  %a = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 16415)
  %b = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 32795)
  %r = sub i32 %a, %b
  ret i32 %r
}

; The permute must not sink to its only use, where its source lanes are off.
; CASE
; WANT where(lane & 1, at(x + y, lane ^ 1), 0)
define i32 @permute_stays_above_the_branch(i32 %i, i32 %x, i32 %y) {
entry:
  %sum = add i32 %x, %y
  %p = call i32 @llvm.amdgcn.ds.swizzle(i32 %sum, i32 1055)
  %odd = trunc i32 %i to i1
  br i1 %odd, label %then, label %join
then:
  %same = call i32 asm sideeffect "", "=v,0"(i32 %p)
  br label %join
join:
  %r = phi i32 [ %same, %then ], [ 0, %entry ]
  ret i32 %r
}

; CASE block=40
; WANT where(i < 32, -1, 255)
define i32 @a_partial_wave() {
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  ret i32 %r
}

; Uses each kind of record that swell reads from bitcode.
target triple = "amdgcn-amd-amdhsa"
%pair = type { i32, [2 x half] }
%0 = type <{ i8, %pair }>
@table = addrspace(4) constant [3 x float] [float 1.5, float 0x7FF4000000000000, float -0.0]
@text = private addrspace(4) constant [4 x i8] c"a\22\FF\00"
@wide = addrspace(1) global i128 -170141183460469231731687303715884105727, section ".mine", align 32
@packed = hidden addrspace(1) global %0 <{ i8 -1, %pair { i32 7, [2 x half] [half 1.0, half 2.0] } }>
@"odd name" = weak addrspace(1) global ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @text, i64 2)
@other = alias i128, ptr addrspace(1) @wide
@lds = internal addrspace(3) global [64 x i32] poison
@outside = external addrspace(1) global bfloat

define internal fastcc signext i16 @callee(ptr addrspace(5) byval(%pair) align 4 %p, i8 zeroext %x) noinline {
  %a = load %pair, ptr addrspace(5) %p
  %b = extractvalue %pair %a, 1, 1
  %c = bitcast half %b to i16
  %d = zext nneg i8 %x to i16
  %e = or disjoint i16 %c, %d
  ret i16 %e
}

define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, i32 %bb0, <2 x float> %v, double) #0 !reqd_work_group_size !0 {
entry:
  %slot = alloca %pair, align 8, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %whole = insertvalue %pair poison, i32 %id, 0
  store %pair %whole, ptr addrspace(5) %slot
  switch i32 %bb0, label %head [ i32 -5, label %never
                                 i32 9, label %done ]
body:
  %next = add nuw nsw i32 %i, 1
  %quotient = fdiv arcp float %sum, 3.0, !fpmath !1
  %negated = fneg nnan float %quotient
  br label %head
head:
  %i = phi i32 [ %id, %entry ], [ %next, %body ]
  %sum = phi nsz float [ 2.5, %entry ], [ %negated, %body ]
  %more = icmp samesign ult i32 %i, %bb0
  br i1 %more, label %body, label %tail
tail:
  %with = insertelement <2 x float> %v, float %sum, i32 1
  %four = shufflevector <2 x float> %with, <2 x float> splat (float 4.0), <4 x i32> <i32 1, i32 2, i32 poison, i32 0>
  %less = fcmp fast olt <4 x float> %four, zeroinitializer
  %chosen = select <4 x i1> %less, <4 x float> %four, <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>
  %at = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %out, i32 %id
  store <4 x float> %chosen, ptr addrspace(1) %at, !nontemporal !2
  %one = extractelement <4 x float> %chosen, i32 %bb0
  %frozen = freeze float %one
  %old = atomicrmw fadd ptr addrspace(1) %out, float %frozen syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !3
  %pair = cmpxchg weak volatile ptr addrspace(3) @lds, i32 %i, i32 4 syncscope("workgroup") acq_rel acquire
  %won = extractvalue { i32, i1 } %pair, 1
  fence syncscope("workgroup") release, !mmra !4
  %seen = load atomic i32, ptr addrspace(1) %out acquire, align 4
  %byte = trunc nuw i32 %seen to i8
  %result = call fastcc signext i16 @callee(ptr addrspace(5) byval(%pair) align 4 %slot, i8 zeroext %byte)
  %picked = select i1 %won, i16 %result, i16 -3
  store atomic i16 %picked, ptr addrspace(1) @outside seq_cst, align 2
  %exec = call i32 @llvm.read_register.i32(metadata !5)
  %moved = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,s"(i32 %exec)
  store volatile i32 %moved, ptr addrspace(1) @other
  %narrow = fptrunc afn double %0 to float
  store volatile float %narrow, ptr addrspace(1) %out
  br label %done
never:
  unreachable
done:
  ret void
}

attributes #0 = { "target-cpu"="gfx1100" "amdgpu-flat-work-group-size"="64,64" }
!0 = !{i32 64, i32 1, i32 1}
!1 = !{float 2.5}
!2 = !{i32 1}
!3 = !{}
!4 = !{!"amdgpu-synchronize-as", !"local"}
!5 = !{!"exec_lo"}

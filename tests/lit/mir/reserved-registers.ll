; Inline assembly cannot take the scratch descriptor, and the spare SGPRs keep out of its way.
; DEFINE: %{llc} = swell llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -stop-after=regalloc -o -
; RUN: %{llc} %s | grep 'spare-sgprs=78$'
; RUN: sed 's/{s46}/{s2}/' %s | not %{llc} 2>&1 | grep 'describe scratch memory'
define void @f() {
  call void asm sideeffect "", "{s46}"(i32 1)
  ret void
}

; Paths that no lane takes: traps, unreachable code, and loops with no way out.
; RUN: %python %fuzz/check.py --llc %s
; launch: out=10240
define internal void @stop() noinline noreturn {
entry:
  br label %forever
forever:
  call void @llvm.amdgcn.s.sleep(i32 1)
  br label %forever
}

define internal i32 @checked(i32 %item) noinline {
entry:
  switch i32 %item, label %fine [ i32 100, label %spin
                                  i32 101, label %never
                                  i32 3, label %three ]
spin:
  call void @llvm.amdgcn.s.sleep(i32 1)
  br label %spin
never:
  call void @stop()
  unreachable
three:
  ret i32 33
fine:
  ret i32 %item
}

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %results = getelementptr [256 x i8], ptr addrspace(1) %out, i32 %item
  %source = getelementptr i32, ptr addrspace(1) %in, i32 %item
  %x = load i32, ptr addrspace(1) %source, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  switch i32 %item, label %body [ i32 200, label %trap
                                  i32 201, label %left
                                  i32 202, label %right
                                  i32 203, label %never ]
body:
  %huge = icmp eq i32 %i, 1000
  br i1 %huge, label %left, label %latch
latch:
  %again = icmp ult i32 %next, %item
  br i1 %again, label %loop, label %done
left:
  store volatile i32 1, ptr addrspace(1) %out
  br label %right
right:
  store volatile i32 2, ptr addrspace(1) %out
  %which = icmp eq i32 %x, 5
  br i1 %which, label %left, label %right
trap:
  call void @llvm.trap()
  unreachable
never:
  unreachable
orphan:
  %self = add i32 %self, 1
  br label %done
done:
  %turns = phi i32 [ %next, %latch ], [ %self, %orphan ]
  %value = call i32 @checked(i32 %item)
  %sum = mul i32 %value, %turns
  store i32 %sum, ptr addrspace(1) %results
  ret void
}

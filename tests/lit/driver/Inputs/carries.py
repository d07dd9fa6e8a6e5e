"""Prints a kernel in which hundreds of carries are read only after a long row of branches."""

COUNT = 400
print("define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {")
print("%x = call i32 @llvm.amdgcn.workitem.id.x()")
for i in range(COUNT):
    print(f"%both{i} = call {{i32, i1}} @llvm.uadd.with.overflow.i32(i32 %x, i32 {-i - 1})")
    print(f"%carry{i} = extractvalue {{i32, i1}} %both{i}, 1")
    print(f"%sum{i} = extractvalue {{i32, i1}} %both{i}, 0")
    print(f"store volatile i32 %sum{i}, ptr addrspace(1) %p")
for i in range(COUNT):
    print(f"%c{i} = icmp ult i32 %n, {i}\nbr i1 %c{i}, label %then{i}, label %join{i}\nthen{i}:")
    print(f"store volatile i32 {i}, ptr addrspace(1) %p\nbr label %join{i}\njoin{i}:")
for i in range(COUNT):
    print(f"store volatile i1 %carry{i}, ptr addrspace(1) %p")
print("ret void }")
print("declare i32 @llvm.amdgcn.workitem.id.x()")
print("declare {i32, i1} @llvm.uadd.with.overflow.i32(i32, i32)")

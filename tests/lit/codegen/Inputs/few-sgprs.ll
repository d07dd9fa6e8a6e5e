; seed 3457: -mcpu=gfx90c -mattr=+wavefrontsize64 -O2
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [512 x i8] poison, align 16
@table = internal addrspace(4) constant [16 x i64] [i64 -935384723390425420, i64 5407021380448971030, i64 2305843009213693951, i64 -2900803030438126649, i64 2097152, i64 -1176472105456804357, i64 -2, i64 -1096336994164141252, i64 7146564752493737286, i64 10974, i64 9223372036854775807, i64 9086612578441584896, i64 -9223372036854775808, i64 9223372036854775807, i64 9223372036854775807, i64 -9223372036854775808], align 16

define amdgpu_kernel void @test(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %word, i64 %wide, i16 %half, i32 %second, i8 %byte) "amdgpu-num-vgpr"="16" "amdgpu-num-sgpr"="48" {
b0:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %v3 = call i32 @llvm.amdgcn.workgroup.id.x()
  %v5 = getelementptr inbounds nuw [10240 x i8], ptr addrspace(1) %out, i32 %v3
  %v7 = getelementptr inbounds nuw [1 x i8], ptr addrspace(1) %out, i32 20480
  %results = getelementptr inbounds [1280 x i8], ptr addrspace(1) %v5, i32 %item
  %v9 = getelementptr [1 x i8], ptr addrspace(1) %results, i32 64
  %v10 = alloca [16 x i32], align 16, addrspace(5)
  %v11 = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %v13 = getelementptr [1 x i8], ptr addrspace(4) %v11, i32 800
  %v14 = load volatile <16 x i32>, ptr addrspace(4) %v13, align 16
  store <16 x i32> %v14, ptr addrspace(5) %v10, align 16
  %v15 = alloca [16 x i32], align 16, addrspace(5)
  %v16 = addrspacecast ptr addrspace(1) %in to ptr addrspace(4)
  %v18 = getelementptr inbounds nuw [1 x i8], ptr addrspace(4) %v16, i32 528
  %v19 = load <16 x i32>, ptr addrspace(4) %v18, align 16
  store <16 x i32> %v19, ptr addrspace(5) %v15, align 16
  %v26 = mul i32 %item, -1640531535
  %v27 = zext i8 %byte to i65
  %v29 = call i65 @llvm.smax.i65(i65 %v27, i65 -9223372036854775808)
  %v31 = and i64 %wide, 127
  %v32 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %in, i64 %v31
  %v34 = getelementptr [1 x i8], ptr addrspace(1) %v32, i32 1348
  %v35 = load i32, ptr addrspace(1) %v34, align 4
  %v37 = and i32 %second, 131071
  %v39 = and i32 %v3, 31
  %v40 = ashr exact i32 %v37, %v39
  %v42 = udiv i32 %v40, 7
  %v44 = ashr i32 %v42, 27
  %v46 = add i32 %v44, -512
  %v49 = insertelement <2 x i32> <i32 1, i32 1>, i32 %v37, i32 0
  %v51 = insertelement <2 x i32> <i32 1, i32 1>, i32 %v39, i32 0
  %v53 = insertelement <2 x i32> <i32 1, i32 1>, i32 %v35, i32 0
  %v54 = ashr  <2 x i32> %v49, %v51
  %v56 = udiv <2 x i32> %v54, <i32 7, i32 7>
  %v58 = ashr <2 x i32> %v56, <i32 27, i32 27>
  %v60 = add <2 x i32> %v58, <i32 -512, i32 -512>
  %v61 = lshr i32 %v37, %v39
  %v62 = shl i32 %v61, %v39
  %v63 = icmp eq i32 %v62, %v37
  %v64 = freeze i32 %v46
  %v65 = select i1 %v63, i32 %v64, i32 %v35
  %v67 = icmp sle i65 %v29, -9223372036854775808
  %v70 = select i1 %v67, i32 48, i32 612744888
  %v72 = extractelement <2 x i32> %v60, i32 0
  %v73 = trunc i32 %v72 to i1
  %v74 = select i1 %v73, ptr addrspace(5) %v10, ptr addrspace(5) %v15
  %v76 = and i32 %v70, 3
  %v78 = add i32 %v76, 1
  %v80 = add i32 %v78, 2
  %v81 = icmp slt i65 %v27, %v27
  br i1 %v81, label %b2, label %b3
b2:
  %v82 = phi ptr addrspace(5) [ %v74, %b0 ], [ %v15, %b7 ], [ %v10, %b8 ], [ %v10, %b8 ]
  %v83 = phi i32 [ %v65, %b0 ], [ 40, %b7 ], [ %v70, %b8 ], [ %v70, %b8 ]
  %v84 = phi i32 [ 218323205, %b0 ], [ %v107, %b7 ], [ %word, %b8 ], [ %word, %b8 ]
  %v85 = phi ptr addrspace(5) [ %v10, %b0 ], [ %v15, %b7 ], [ %v15, %b8 ], [ %v15, %b8 ]
  %turn.b2 = phi i32 [ 0, %b0 ], [ %v107, %b7 ], [ %v111, %b8 ], [ %v111, %b8 ]
  %v88 = add i32 %turn.b2, 1
  %v90 = getelementptr inbounds [1 x i8], ptr addrspace(1) %in, i32 256
  %v91 = load i72, ptr addrspace(1) %v90, align 16
  %v92 = trunc i72 %v91 to i65
  %v94 = call i65 @llvm.cttz.i65(i65 %v92, i1 false)
  %v96 = getelementptr inbounds nuw [1 x i8], ptr addrspace(1) %results, i32 128
  %v97 = zext i65 %v94 to i72
  store i72 %v97, ptr addrspace(1) %v96, align 16
  %v98 = icmp ult i32 %v88, %v80
  br i1 %v98, label %b6, label %b5
b6:
  %v100 = icmp sgt i32 %turn.b2, 268435455
  %v101 = select i1 %v100, i32 %turn.b2, i32 268435455
  br i1 %v73, label %b3, label %b3
b3:
  %v102 = phi ptr addrspace(5) [ %v74, %b0 ], [ %v74, %b6 ], [ %v74, %b6 ]
  %v103 = phi i32 [ %v70, %b0 ], [ %turn.b2, %b6 ], [ %turn.b2, %b6 ]
  %v104 = phi i1 [ %v81, %b0 ], [ %v73, %b6 ], [ %v73, %b6 ]
  %turn.b3 = phi i32 [ 0, %b0 ], [ %v88, %b6 ], [ %v88, %b6 ]
  %v107 = add i32 %turn.b3, 1
  %v108 = icmp ult i32 %v107, %v80
  br i1 %v108, label %b7, label %b5
b7:
  br i1 %v104, label %b4, label %b2
b4:
  %turn.b4 = phi i32 [ %v107, %b7 ]
  %v111 = add i32 %turn.b4, 1
  %v112 = icmp ult i32 %v111, %v80
  br i1 %v112, label %b8, label %b5
b8:
  %v114 = and i32 %v111, 3
  %v116 = icmp eq i32 %v114, 0
  br i1 %v116, label %b2, label %b2
b5:
  %v117 = phi i16 [ 512, %b2 ], [ %half, %b3 ], [ %half, %b4 ]
  %v119 = getelementptr [1 x i8], ptr addrspace(1) %results, i32 144
  store i32 %v65, ptr addrspace(1) %v119, align 4
  %v121 = getelementptr inbounds [1 x i8], ptr addrspace(5) %v74, i32 4
  %v122 = load i32, ptr addrspace(5) %v121, align 4
  %v124 = getelementptr inbounds [1 x i8], ptr addrspace(1) %results, i32 148
  store i32 %v122, ptr addrspace(1) %v124, align 4
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i65 @llvm.cttz.i65(i65, i1)
declare i65 @llvm.smax.i65(i65, i65)
!0 = !{}

; ModuleID = 'kernels.cl'
source_filename = "kernels.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@tile.shared = internal unnamed_addr addrspace(3) global [4096 x i16] undef, align 2

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @tile(ptr addrspace(1) noundef readonly align 16 captures(none) %0, ptr addrspace(1) noundef writeonly align 4 captures(none) %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 !reqd_work_group_size !13 {
  %5 = icmp sgt i32 %2, 0
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  br i1 %5, label %7, label %59

7:                                                ; preds = %4
  %8 = lshr i32 %6, 2
  %9 = and i32 %6, 31
  %10 = getelementptr inbounds nuw i16, ptr addrspace(3) @tile.shared, i32 %9
  %11 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(3) @tile.shared, i32 %6
  %12 = xor i32 %6, 264
  %13 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(3) @tile.shared, i32 %12
  %14 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %8
  %15 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 128
  %16 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 256
  %17 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 384
  %18 = xor i32 %8, 1
  %19 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %18
  %20 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2048
  %21 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2176
  %22 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2304
  %23 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2432
  %24 = xor i32 %8, 2
  %25 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %24
  %26 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4096
  %27 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4224
  %28 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4352
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4480
  %30 = xor i32 %8, 3
  %31 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %30
  %32 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6144
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6272
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6400
  %35 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6528
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6656
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6784
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6912
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7040
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7168
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7296
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7424
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7552
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7680
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7808
  %46 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7936
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 8064
  br label %48

48:                                               ; preds = %7, %142
  %49 = phi i32 [ 0, %7 ], [ %236, %142 ]
  %50 = phi <16 x i16> [ undef, %7 ], [ %227, %142 ]
  %51 = phi <32 x float> [ zeroinitializer, %7 ], [ %235, %142 ]
  %52 = mul nsw i32 %49, %3
  %53 = add i32 %52, %6
  %54 = zext i32 %53 to i64
  %55 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(1) %0, i64 %54
  %56 = load <4 x i32>, ptr addrspace(1) %55, align 16, !tbaa !14
  store <4 x i32> %56, ptr addrspace(3) %11, align 2, !tbaa !14
  %57 = or disjoint i32 %49, 1
  %58 = icmp slt i32 %57, %2
  br i1 %58, label %136, label %142

59:                                               ; preds = %142, %4
  %60 = phi <16 x float> [ zeroinitializer, %4 ], [ %233, %142 ]
  %61 = phi <16 x float> [ zeroinitializer, %4 ], [ %192, %142 ]
  %62 = trunc i32 %6 to i8
  %63 = extractelement <16 x float> %61, i64 0
  %64 = fptrunc float %63 to half
  %65 = insertelement <2 x half> poison, half %64, i64 0
  %66 = extractelement <16 x float> %60, i64 0
  %67 = fptrunc float %66 to half
  %68 = insertelement <2 x half> %65, half %67, i64 1
  %69 = extractelement <16 x float> %61, i64 4
  %70 = fptrunc float %69 to half
  %71 = insertelement <2 x half> poison, half %70, i64 0
  %72 = shufflevector <2 x half> %71, <2 x half> poison, <2 x i32> zeroinitializer
  %73 = fmul <2 x half> %68, %72
  %74 = bitcast <2 x half> %73 to <4 x i8>
  %75 = shufflevector <4 x i8> %74, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %76 = insertelement <4 x i8> <i8 0, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %77 = add <4 x i8> %75, %76
  %78 = zext nneg i32 %6 to i64
  %79 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %78
  store <4 x i8> %77, ptr addrspace(1) %79, align 4, !tbaa !14
  %80 = extractelement <16 x float> %61, i64 1
  %81 = fptrunc float %80 to half
  %82 = insertelement <2 x half> poison, half %81, i64 0
  %83 = extractelement <16 x float> %60, i64 1
  %84 = fptrunc float %83 to half
  %85 = insertelement <2 x half> %82, half %84, i64 1
  %86 = extractelement <16 x float> %61, i64 5
  %87 = fptrunc float %86 to half
  %88 = insertelement <2 x half> poison, half %87, i64 0
  %89 = shufflevector <2 x half> %88, <2 x half> poison, <2 x i32> zeroinitializer
  %90 = fmul <2 x half> %85, %89
  %91 = bitcast <2 x half> %90 to <4 x i8>
  %92 = shufflevector <4 x i8> %91, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %93 = insertelement <4 x i8> <i8 1, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %94 = add <4 x i8> %92, %93
  %95 = add i32 %3, %6
  %96 = zext i32 %95 to i64
  %97 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %96
  store <4 x i8> %94, ptr addrspace(1) %97, align 4, !tbaa !14
  %98 = extractelement <16 x float> %61, i64 2
  %99 = fptrunc float %98 to half
  %100 = insertelement <2 x half> poison, half %99, i64 0
  %101 = extractelement <16 x float> %60, i64 2
  %102 = fptrunc float %101 to half
  %103 = insertelement <2 x half> %100, half %102, i64 1
  %104 = extractelement <16 x float> %61, i64 6
  %105 = fptrunc float %104 to half
  %106 = insertelement <2 x half> poison, half %105, i64 0
  %107 = shufflevector <2 x half> %106, <2 x half> poison, <2 x i32> zeroinitializer
  %108 = fmul <2 x half> %103, %107
  %109 = bitcast <2 x half> %108 to <4 x i8>
  %110 = shufflevector <4 x i8> %109, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %111 = insertelement <4 x i8> <i8 2, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %112 = add <4 x i8> %110, %111
  %113 = shl nsw i32 %3, 1
  %114 = add i32 %113, %6
  %115 = zext i32 %114 to i64
  %116 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %115
  store <4 x i8> %112, ptr addrspace(1) %116, align 4, !tbaa !14
  %117 = extractelement <16 x float> %61, i64 3
  %118 = fptrunc float %117 to half
  %119 = insertelement <2 x half> poison, half %118, i64 0
  %120 = extractelement <16 x float> %60, i64 3
  %121 = fptrunc float %120 to half
  %122 = insertelement <2 x half> %119, half %121, i64 1
  %123 = extractelement <16 x float> %61, i64 7
  %124 = fptrunc float %123 to half
  %125 = insertelement <2 x half> poison, half %124, i64 0
  %126 = shufflevector <2 x half> %125, <2 x half> poison, <2 x i32> zeroinitializer
  %127 = fmul <2 x half> %122, %126
  %128 = bitcast <2 x half> %127 to <4 x i8>
  %129 = shufflevector <4 x i8> %128, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %130 = insertelement <4 x i8> <i8 3, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %131 = add <4 x i8> %129, %130
  %132 = mul nsw i32 %3, 3
  %133 = add i32 %132, %6
  %134 = zext i32 %133 to i64
  %135 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %134
  store <4 x i8> %131, ptr addrspace(1) %135, align 4, !tbaa !14
  ret void

136:                                              ; preds = %48
  %137 = mul nsw i32 %57, %3
  %138 = add i32 %137, %6
  %139 = zext i32 %138 to i64
  %140 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(1) %0, i64 %139
  %141 = load <4 x i32>, ptr addrspace(1) %140, align 16, !tbaa !14
  br label %142

142:                                              ; preds = %136, %48
  %143 = phi <4 x i32> [ %141, %136 ], [ zeroinitializer, %48 ]
  store <4 x i32> %143, ptr addrspace(3) %13, align 2, !tbaa !14
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %144 = load <4 x half>, ptr addrspace(3) %14, align 2, !tbaa !14
  %145 = load i16, ptr addrspace(3) %10, align 2, !tbaa !15
  %146 = insertelement <16 x i16> %50, i16 %145, i64 0
  %147 = load i16, ptr addrspace(3) %15, align 2, !tbaa !15
  %148 = insertelement <16 x i16> %146, i16 %147, i64 1
  %149 = load i16, ptr addrspace(3) %16, align 2, !tbaa !15
  %150 = insertelement <16 x i16> %148, i16 %149, i64 2
  %151 = load i16, ptr addrspace(3) %17, align 2, !tbaa !15
  %152 = insertelement <16 x i16> %150, i16 %151, i64 3
  %153 = bitcast <16 x i16> %152 to <16 x half>
  %154 = shufflevector <16 x half> %153, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %155 = bitcast <32 x float> %51 to <2 x i512>
  %156 = extractelement <2 x i512> %155, i64 0
  %157 = bitcast i512 %156 to <16 x float>
  %158 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %144, <4 x half> %154, <16 x float> %157, i32 0, i32 0, i32 0)
  %159 = shufflevector <16 x float> %158, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %160 = shufflevector <32 x float> %159, <32 x float> %51, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58, i32 59, i32 60, i32 61, i32 62, i32 63>
  %161 = load <4 x half>, ptr addrspace(3) %19, align 2, !tbaa !14
  %162 = load i16, ptr addrspace(3) %20, align 2, !tbaa !15
  %163 = insertelement <16 x i16> %152, i16 %162, i64 0
  %164 = load i16, ptr addrspace(3) %21, align 2, !tbaa !15
  %165 = insertelement <16 x i16> %163, i16 %164, i64 1
  %166 = load i16, ptr addrspace(3) %22, align 2, !tbaa !15
  %167 = insertelement <16 x i16> %165, i16 %166, i64 2
  %168 = load i16, ptr addrspace(3) %23, align 2, !tbaa !15
  %169 = insertelement <16 x i16> %167, i16 %168, i64 3
  %170 = bitcast <16 x i16> %169 to <16 x half>
  %171 = shufflevector <16 x half> %170, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %172 = bitcast <32 x float> %160 to <2 x i512>
  %173 = extractelement <2 x i512> %172, i64 1
  %174 = bitcast i512 %173 to <16 x float>
  %175 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %161, <4 x half> %171, <16 x float> %174, i32 0, i32 0, i32 0)
  %176 = shufflevector <16 x float> %175, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %177 = shufflevector <32 x float> %160, <32 x float> %176, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 32, i32 33, i32 34, i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47>
  %178 = load <4 x half>, ptr addrspace(3) %25, align 2, !tbaa !14
  %179 = load i16, ptr addrspace(3) %26, align 2, !tbaa !15
  %180 = insertelement <16 x i16> %169, i16 %179, i64 0
  %181 = load i16, ptr addrspace(3) %27, align 2, !tbaa !15
  %182 = insertelement <16 x i16> %180, i16 %181, i64 1
  %183 = load i16, ptr addrspace(3) %28, align 2, !tbaa !15
  %184 = insertelement <16 x i16> %182, i16 %183, i64 2
  %185 = load i16, ptr addrspace(3) %29, align 2, !tbaa !15
  %186 = insertelement <16 x i16> %184, i16 %185, i64 3
  %187 = bitcast <16 x i16> %186 to <16 x half>
  %188 = shufflevector <16 x half> %187, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %189 = bitcast <32 x float> %177 to <2 x i512>
  %190 = extractelement <2 x i512> %189, i64 0
  %191 = bitcast i512 %190 to <16 x float>
  %192 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %178, <4 x half> %188, <16 x float> %191, i32 0, i32 0, i32 0)
  %193 = shufflevector <16 x float> %192, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %194 = shufflevector <32 x float> %193, <32 x float> %177, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58, i32 59, i32 60, i32 61, i32 62, i32 63>
  %195 = load <4 x half>, ptr addrspace(3) %31, align 2, !tbaa !14
  %196 = load i16, ptr addrspace(3) %32, align 2, !tbaa !15
  %197 = insertelement <16 x i16> %186, i16 %196, i64 0
  %198 = load i16, ptr addrspace(3) %33, align 2, !tbaa !15
  %199 = insertelement <16 x i16> %197, i16 %198, i64 1
  %200 = load i16, ptr addrspace(3) %34, align 2, !tbaa !15
  %201 = insertelement <16 x i16> %199, i16 %200, i64 2
  %202 = load i16, ptr addrspace(3) %35, align 2, !tbaa !15
  %203 = insertelement <16 x i16> %201, i16 %202, i64 3
  %204 = load i16, ptr addrspace(3) %36, align 2, !tbaa !15
  %205 = insertelement <16 x i16> %203, i16 %204, i64 4
  %206 = load i16, ptr addrspace(3) %37, align 2, !tbaa !15
  %207 = insertelement <16 x i16> %205, i16 %206, i64 5
  %208 = load i16, ptr addrspace(3) %38, align 2, !tbaa !15
  %209 = insertelement <16 x i16> %207, i16 %208, i64 6
  %210 = load i16, ptr addrspace(3) %39, align 2, !tbaa !15
  %211 = insertelement <16 x i16> %209, i16 %210, i64 7
  %212 = load i16, ptr addrspace(3) %40, align 2, !tbaa !15
  %213 = insertelement <16 x i16> %211, i16 %212, i64 8
  %214 = load i16, ptr addrspace(3) %41, align 2, !tbaa !15
  %215 = insertelement <16 x i16> %213, i16 %214, i64 9
  %216 = load i16, ptr addrspace(3) %42, align 2, !tbaa !15
  %217 = insertelement <16 x i16> %215, i16 %216, i64 10
  %218 = load i16, ptr addrspace(3) %43, align 2, !tbaa !15
  %219 = insertelement <16 x i16> %217, i16 %218, i64 11
  %220 = load i16, ptr addrspace(3) %44, align 2, !tbaa !15
  %221 = insertelement <16 x i16> %219, i16 %220, i64 12
  %222 = load i16, ptr addrspace(3) %45, align 2, !tbaa !15
  %223 = insertelement <16 x i16> %221, i16 %222, i64 13
  %224 = load i16, ptr addrspace(3) %46, align 2, !tbaa !15
  %225 = insertelement <16 x i16> %223, i16 %224, i64 14
  %226 = load i16, ptr addrspace(3) %47, align 2, !tbaa !15
  %227 = insertelement <16 x i16> %225, i16 %226, i64 15
  %228 = bitcast <16 x i16> %203 to <16 x half>
  %229 = shufflevector <16 x half> %228, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %230 = bitcast <32 x float> %194 to <2 x i512>
  %231 = extractelement <2 x i512> %230, i64 1
  %232 = bitcast i512 %231 to <16 x float>
  %233 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %195, <4 x half> %229, <16 x float> %232, i32 0, i32 0, i32 0)
  %234 = shufflevector <16 x float> %233, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %235 = shufflevector <32 x float> %194, <32 x float> %234, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 32, i32 33, i32 34, i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47>
  %236 = add nuw nsw i32 %49, 32
  %237 = icmp slt i32 %236, %2
  br i1 %237, label %48, label %59
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_tile(ptr addrspace(1) noundef readonly align 16 captures(none) %0, ptr addrspace(1) noundef writeonly align 4 captures(none) %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 !reqd_work_group_size !13 {
  %5 = icmp sgt i32 %2, 0
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  br i1 %5, label %7, label %59

7:                                                ; preds = %4
  %8 = lshr i32 %6, 2
  %9 = and i32 %6, 31
  %10 = getelementptr inbounds nuw i16, ptr addrspace(3) @tile.shared, i32 %9
  %11 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(3) @tile.shared, i32 %6
  %12 = xor i32 %6, 264
  %13 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(3) @tile.shared, i32 %12
  %14 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %8
  %15 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 128
  %16 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 256
  %17 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 384
  %18 = xor i32 %8, 1
  %19 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %18
  %20 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2048
  %21 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2176
  %22 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2304
  %23 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 2432
  %24 = xor i32 %8, 2
  %25 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %24
  %26 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4096
  %27 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4224
  %28 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4352
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 4480
  %30 = xor i32 %8, 3
  %31 = getelementptr inbounds nuw <16 x i16>, ptr addrspace(3) @tile.shared, i32 %30
  %32 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6144
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6272
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6400
  %35 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6528
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6656
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6784
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 6912
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7040
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7168
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7296
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7424
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7552
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7680
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7808
  %46 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 7936
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) %10, i32 8064
  br label %48

48:                                               ; preds = %7, %142
  %49 = phi i32 [ 0, %7 ], [ %236, %142 ]
  %50 = phi <16 x i16> [ undef, %7 ], [ %227, %142 ]
  %51 = phi <32 x float> [ zeroinitializer, %7 ], [ %235, %142 ]
  %52 = mul nsw i32 %49, %3
  %53 = add i32 %52, %6
  %54 = zext i32 %53 to i64
  %55 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(1) %0, i64 %54
  %56 = load <4 x i32>, ptr addrspace(1) %55, align 16, !tbaa !14
  store <4 x i32> %56, ptr addrspace(3) %11, align 2, !tbaa !14
  %57 = or disjoint i32 %49, 1
  %58 = icmp slt i32 %57, %2
  br i1 %58, label %136, label %142

59:                                               ; preds = %142, %4
  %60 = phi <16 x float> [ zeroinitializer, %4 ], [ %233, %142 ]
  %61 = phi <16 x float> [ zeroinitializer, %4 ], [ %192, %142 ]
  %62 = trunc i32 %6 to i8
  %63 = extractelement <16 x float> %61, i64 0
  %64 = fptrunc float %63 to half
  %65 = insertelement <2 x half> poison, half %64, i64 0
  %66 = extractelement <16 x float> %60, i64 0
  %67 = fptrunc float %66 to half
  %68 = insertelement <2 x half> %65, half %67, i64 1
  %69 = extractelement <16 x float> %61, i64 4
  %70 = fptrunc float %69 to half
  %71 = insertelement <2 x half> poison, half %70, i64 0
  %72 = shufflevector <2 x half> %71, <2 x half> poison, <2 x i32> zeroinitializer
  %73 = fmul <2 x half> %68, %72
  %74 = bitcast <2 x half> %73 to <4 x i8>
  %75 = shufflevector <4 x i8> %74, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %76 = insertelement <4 x i8> <i8 0, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %77 = add <4 x i8> %75, %76
  %78 = zext nneg i32 %6 to i64
  %79 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %78
  store <4 x i8> %77, ptr addrspace(1) %79, align 4, !tbaa !14
  %80 = extractelement <16 x float> %61, i64 1
  %81 = fptrunc float %80 to half
  %82 = insertelement <2 x half> poison, half %81, i64 0
  %83 = extractelement <16 x float> %60, i64 1
  %84 = fptrunc float %83 to half
  %85 = insertelement <2 x half> %82, half %84, i64 1
  %86 = extractelement <16 x float> %61, i64 5
  %87 = fptrunc float %86 to half
  %88 = insertelement <2 x half> poison, half %87, i64 0
  %89 = shufflevector <2 x half> %88, <2 x half> poison, <2 x i32> zeroinitializer
  %90 = fmul <2 x half> %85, %89
  %91 = bitcast <2 x half> %90 to <4 x i8>
  %92 = shufflevector <4 x i8> %91, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %93 = insertelement <4 x i8> <i8 1, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %94 = add <4 x i8> %92, %93
  %95 = add i32 %3, %6
  %96 = zext i32 %95 to i64
  %97 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %96
  store <4 x i8> %94, ptr addrspace(1) %97, align 4, !tbaa !14
  %98 = extractelement <16 x float> %61, i64 2
  %99 = fptrunc float %98 to half
  %100 = insertelement <2 x half> poison, half %99, i64 0
  %101 = extractelement <16 x float> %60, i64 2
  %102 = fptrunc float %101 to half
  %103 = insertelement <2 x half> %100, half %102, i64 1
  %104 = extractelement <16 x float> %61, i64 6
  %105 = fptrunc float %104 to half
  %106 = insertelement <2 x half> poison, half %105, i64 0
  %107 = shufflevector <2 x half> %106, <2 x half> poison, <2 x i32> zeroinitializer
  %108 = fmul <2 x half> %103, %107
  %109 = bitcast <2 x half> %108 to <4 x i8>
  %110 = shufflevector <4 x i8> %109, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %111 = insertelement <4 x i8> <i8 2, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %112 = add <4 x i8> %110, %111
  %113 = shl nsw i32 %3, 1
  %114 = add i32 %113, %6
  %115 = zext i32 %114 to i64
  %116 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %115
  store <4 x i8> %112, ptr addrspace(1) %116, align 4, !tbaa !14
  %117 = extractelement <16 x float> %61, i64 3
  %118 = fptrunc float %117 to half
  %119 = insertelement <2 x half> poison, half %118, i64 0
  %120 = extractelement <16 x float> %60, i64 3
  %121 = fptrunc float %120 to half
  %122 = insertelement <2 x half> %119, half %121, i64 1
  %123 = extractelement <16 x float> %61, i64 7
  %124 = fptrunc float %123 to half
  %125 = insertelement <2 x half> poison, half %124, i64 0
  %126 = shufflevector <2 x half> %125, <2 x half> poison, <2 x i32> zeroinitializer
  %127 = fmul <2 x half> %122, %126
  %128 = bitcast <2 x half> %127 to <4 x i8>
  %129 = shufflevector <4 x i8> %128, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 2, i32 1>
  %130 = insertelement <4 x i8> <i8 3, i8 1, i8 2, i8 poison>, i8 %62, i64 3
  %131 = add <4 x i8> %129, %130
  %132 = mul nsw i32 %3, 3
  %133 = add i32 %132, %6
  %134 = zext i32 %133 to i64
  %135 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %1, i64 %134
  store <4 x i8> %131, ptr addrspace(1) %135, align 4, !tbaa !14
  ret void

136:                                              ; preds = %48
  %137 = mul nsw i32 %57, %3
  %138 = add i32 %137, %6
  %139 = zext i32 %138 to i64
  %140 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(1) %0, i64 %139
  %141 = load <4 x i32>, ptr addrspace(1) %140, align 16, !tbaa !14
  br label %142

142:                                              ; preds = %136, %48
  %143 = phi <4 x i32> [ %141, %136 ], [ zeroinitializer, %48 ]
  store <4 x i32> %143, ptr addrspace(3) %13, align 2, !tbaa !14
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %144 = load <4 x half>, ptr addrspace(3) %14, align 2, !tbaa !14
  %145 = load i16, ptr addrspace(3) %10, align 2, !tbaa !15
  %146 = insertelement <16 x i16> %50, i16 %145, i64 0
  %147 = load i16, ptr addrspace(3) %15, align 2, !tbaa !15
  %148 = insertelement <16 x i16> %146, i16 %147, i64 1
  %149 = load i16, ptr addrspace(3) %16, align 2, !tbaa !15
  %150 = insertelement <16 x i16> %148, i16 %149, i64 2
  %151 = load i16, ptr addrspace(3) %17, align 2, !tbaa !15
  %152 = insertelement <16 x i16> %150, i16 %151, i64 3
  %153 = bitcast <16 x i16> %152 to <16 x half>
  %154 = shufflevector <16 x half> %153, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %155 = bitcast <32 x float> %51 to <2 x i512>
  %156 = extractelement <2 x i512> %155, i64 0
  %157 = bitcast i512 %156 to <16 x float>
  %158 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %144, <4 x half> %154, <16 x float> %157, i32 0, i32 0, i32 0)
  %159 = shufflevector <16 x float> %158, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %160 = shufflevector <32 x float> %159, <32 x float> %51, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58, i32 59, i32 60, i32 61, i32 62, i32 63>
  %161 = load <4 x half>, ptr addrspace(3) %19, align 2, !tbaa !14
  %162 = load i16, ptr addrspace(3) %20, align 2, !tbaa !15
  %163 = insertelement <16 x i16> %152, i16 %162, i64 0
  %164 = load i16, ptr addrspace(3) %21, align 2, !tbaa !15
  %165 = insertelement <16 x i16> %163, i16 %164, i64 1
  %166 = load i16, ptr addrspace(3) %22, align 2, !tbaa !15
  %167 = insertelement <16 x i16> %165, i16 %166, i64 2
  %168 = load i16, ptr addrspace(3) %23, align 2, !tbaa !15
  %169 = insertelement <16 x i16> %167, i16 %168, i64 3
  %170 = bitcast <16 x i16> %169 to <16 x half>
  %171 = shufflevector <16 x half> %170, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %172 = bitcast <32 x float> %160 to <2 x i512>
  %173 = extractelement <2 x i512> %172, i64 1
  %174 = bitcast i512 %173 to <16 x float>
  %175 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %161, <4 x half> %171, <16 x float> %174, i32 0, i32 0, i32 0)
  %176 = shufflevector <16 x float> %175, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %177 = shufflevector <32 x float> %160, <32 x float> %176, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 32, i32 33, i32 34, i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47>
  %178 = load <4 x half>, ptr addrspace(3) %25, align 2, !tbaa !14
  %179 = load i16, ptr addrspace(3) %26, align 2, !tbaa !15
  %180 = insertelement <16 x i16> %169, i16 %179, i64 0
  %181 = load i16, ptr addrspace(3) %27, align 2, !tbaa !15
  %182 = insertelement <16 x i16> %180, i16 %181, i64 1
  %183 = load i16, ptr addrspace(3) %28, align 2, !tbaa !15
  %184 = insertelement <16 x i16> %182, i16 %183, i64 2
  %185 = load i16, ptr addrspace(3) %29, align 2, !tbaa !15
  %186 = insertelement <16 x i16> %184, i16 %185, i64 3
  %187 = bitcast <16 x i16> %186 to <16 x half>
  %188 = shufflevector <16 x half> %187, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %189 = bitcast <32 x float> %177 to <2 x i512>
  %190 = extractelement <2 x i512> %189, i64 0
  %191 = bitcast i512 %190 to <16 x float>
  %192 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %178, <4 x half> %188, <16 x float> %191, i32 0, i32 0, i32 0)
  %193 = shufflevector <16 x float> %192, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %194 = shufflevector <32 x float> %193, <32 x float> %177, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58, i32 59, i32 60, i32 61, i32 62, i32 63>
  %195 = load <4 x half>, ptr addrspace(3) %31, align 2, !tbaa !14
  %196 = load i16, ptr addrspace(3) %32, align 2, !tbaa !15
  %197 = insertelement <16 x i16> %186, i16 %196, i64 0
  %198 = load i16, ptr addrspace(3) %33, align 2, !tbaa !15
  %199 = insertelement <16 x i16> %197, i16 %198, i64 1
  %200 = load i16, ptr addrspace(3) %34, align 2, !tbaa !15
  %201 = insertelement <16 x i16> %199, i16 %200, i64 2
  %202 = load i16, ptr addrspace(3) %35, align 2, !tbaa !15
  %203 = insertelement <16 x i16> %201, i16 %202, i64 3
  %204 = load i16, ptr addrspace(3) %36, align 2, !tbaa !15
  %205 = insertelement <16 x i16> %203, i16 %204, i64 4
  %206 = load i16, ptr addrspace(3) %37, align 2, !tbaa !15
  %207 = insertelement <16 x i16> %205, i16 %206, i64 5
  %208 = load i16, ptr addrspace(3) %38, align 2, !tbaa !15
  %209 = insertelement <16 x i16> %207, i16 %208, i64 6
  %210 = load i16, ptr addrspace(3) %39, align 2, !tbaa !15
  %211 = insertelement <16 x i16> %209, i16 %210, i64 7
  %212 = load i16, ptr addrspace(3) %40, align 2, !tbaa !15
  %213 = insertelement <16 x i16> %211, i16 %212, i64 8
  %214 = load i16, ptr addrspace(3) %41, align 2, !tbaa !15
  %215 = insertelement <16 x i16> %213, i16 %214, i64 9
  %216 = load i16, ptr addrspace(3) %42, align 2, !tbaa !15
  %217 = insertelement <16 x i16> %215, i16 %216, i64 10
  %218 = load i16, ptr addrspace(3) %43, align 2, !tbaa !15
  %219 = insertelement <16 x i16> %217, i16 %218, i64 11
  %220 = load i16, ptr addrspace(3) %44, align 2, !tbaa !15
  %221 = insertelement <16 x i16> %219, i16 %220, i64 12
  %222 = load i16, ptr addrspace(3) %45, align 2, !tbaa !15
  %223 = insertelement <16 x i16> %221, i16 %222, i64 13
  %224 = load i16, ptr addrspace(3) %46, align 2, !tbaa !15
  %225 = insertelement <16 x i16> %223, i16 %224, i64 14
  %226 = load i16, ptr addrspace(3) %47, align 2, !tbaa !15
  %227 = insertelement <16 x i16> %225, i16 %226, i64 15
  %228 = bitcast <16 x i16> %203 to <16 x half>
  %229 = shufflevector <16 x half> %228, <16 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %230 = bitcast <32 x float> %194 to <2 x i512>
  %231 = extractelement <2 x i512> %230, i64 1
  %232 = bitcast i512 %231 to <16 x float>
  %233 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %195, <4 x half> %229, <16 x float> %232, i32 0, i32 0, i32 0)
  %234 = shufflevector <16 x float> %233, <16 x float> poison, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %235 = shufflevector <32 x float> %194, <32 x float> %234, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 32, i32 33, i32 34, i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47>
  %236 = add nuw nsw i32 %49, 32
  %237 = icmp slt i32 %236, %2
  br i1 %237, label %48, label %59
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half>, <4 x half>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 2, i32 0}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 1, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none"}
!10 = !{!"uint4*", !"uchar4*", !"int", !"int"}
!11 = !{!"uint __attribute__((ext_vector_type(4)))*", !"uchar __attribute__((ext_vector_type(4)))*", !"int", !"int"}
!12 = !{!"const", !"", !"", !""}
!13 = !{i32 256, i32 1, i32 1}
!14 = !{!6, !6, i64 0}
!15 = !{!16, !16, i64 0}
!16 = !{!"short", !6, i64 0}

; ModuleID = 'kernels.cl'
source_filename = "kernels.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@product.left = internal unnamed_addr addrspace(3) global [16 x [65 x float]] undef, align 4
@product.right = internal unnamed_addr addrspace(3) global [16 x [65 x float]] undef, align 4
@search.counts = internal unnamed_addr addrspace(3) global [256 x i32] undef, align 4

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @filter(ptr addrspace(1) noundef readonly align 16 captures(none) %0, ptr addrspace(1) noundef writeonly align 16 captures(none) %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, <4 x float> noundef nofpclass(nan inf) %5, ptr addrspace(4) noundef readonly align 4 captures(none) %6, i32 noundef %7) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %10 = shl i32 %9, 4
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add i32 %10, %11
  %13 = icmp slt i32 %12, %2
  br i1 %13, label %14, label %257

14:                                               ; preds = %8
  %15 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %16 = shl i32 %15, 4
  %17 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %18 = add i32 %16, %17
  %19 = icmp slt i32 %18, %3
  br i1 %19, label %20, label %257

20:                                               ; preds = %14
  %21 = mul nsw i32 %2, %18
  %22 = add nsw i32 %21, %12
  %23 = sext i32 %22 to i64
  %24 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %23
  %25 = load <4 x float>, ptr addrspace(1) %24, align 16, !tbaa !13, !amdgpu.noclobber !14
  %26 = icmp slt i32 %4, 0
  br i1 %26, label %100, label %27

27:                                               ; preds = %20
  %28 = sub nsw i32 0, %4
  %29 = add nsw i32 %3, -1
  %30 = add nsw i32 %2, -1
  %31 = tail call i32 @llvm.smax.i32(i32 %12, i32 2)
  %32 = add nsw i32 %31, -2
  %33 = tail call i32 @llvm.smin.i32(i32 %32, i32 %30)
  %34 = tail call i32 @llvm.smax.i32(i32 %12, i32 1)
  %35 = add nsw i32 %34, -1
  %36 = tail call i32 @llvm.smin.i32(i32 %35, i32 %30)
  %37 = tail call i32 @llvm.smax.i32(i32 %12, i32 0)
  %38 = tail call i32 @llvm.smin.i32(i32 %37, i32 %30)
  %39 = tail call i32 @llvm.smax.i32(i32 %12, i32 -1)
  %40 = add nsw i32 %39, 1
  %41 = tail call i32 @llvm.smin.i32(i32 %40, i32 %30)
  %42 = tail call i32 @llvm.smax.i32(i32 %12, i32 -2)
  %43 = add nsw i32 %42, 2
  %44 = tail call i32 @llvm.smin.i32(i32 %43, i32 %30)
  br label %45

45:                                               ; preds = %27, %45
  %46 = phi <4 x float> [ zeroinitializer, %27 ], [ %96, %45 ]
  %47 = phi <4 x float> [ zeroinitializer, %27 ], [ %97, %45 ]
  %48 = phi i32 [ %28, %27 ], [ %98, %45 ]
  %49 = add nsw i32 %48, %18
  %50 = tail call i32 @llvm.smax.i32(i32 %49, i32 0)
  %51 = tail call i32 @llvm.smin.i32(i32 %50, i32 %29)
  %52 = mul nsw i32 %51, %2
  %53 = add nsw i32 %33, %52
  %54 = sext i32 %53 to i64
  %55 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %54
  %56 = load <4 x float>, ptr addrspace(1) %55, align 16, !tbaa !13, !amdgpu.noclobber !14
  %57 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %56, %25
  %58 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %57, <4 x float> %57, <4 x float> splat (float 1.000000e+00))
  %59 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %58, !fpmath !15
  %60 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %59, <4 x float> %56, <4 x float> %46)
  %61 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %59, %47
  %62 = add nsw i32 %36, %52
  %63 = sext i32 %62 to i64
  %64 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %63
  %65 = load <4 x float>, ptr addrspace(1) %64, align 16, !tbaa !13, !amdgpu.noclobber !14
  %66 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %65, %25
  %67 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %66, <4 x float> %66, <4 x float> splat (float 1.000000e+00))
  %68 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %67, !fpmath !15
  %69 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %68, <4 x float> %65, <4 x float> %60)
  %70 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %68, %61
  %71 = add nsw i32 %38, %52
  %72 = sext i32 %71 to i64
  %73 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %72
  %74 = load <4 x float>, ptr addrspace(1) %73, align 16, !tbaa !13, !amdgpu.noclobber !14
  %75 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %74, %25
  %76 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %75, <4 x float> %75, <4 x float> splat (float 1.000000e+00))
  %77 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %76, !fpmath !15
  %78 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %77, <4 x float> %74, <4 x float> %69)
  %79 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %77, %70
  %80 = add nsw i32 %41, %52
  %81 = sext i32 %80 to i64
  %82 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %81
  %83 = load <4 x float>, ptr addrspace(1) %82, align 16, !tbaa !13, !amdgpu.noclobber !14
  %84 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %83, %25
  %85 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %84, <4 x float> %84, <4 x float> splat (float 1.000000e+00))
  %86 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %85, !fpmath !15
  %87 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %86, <4 x float> %83, <4 x float> %78)
  %88 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %86, %79
  %89 = add nsw i32 %44, %52
  %90 = sext i32 %89 to i64
  %91 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %90
  %92 = load <4 x float>, ptr addrspace(1) %91, align 16, !tbaa !13, !amdgpu.noclobber !14
  %93 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %92, %25
  %94 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %93, <4 x float> %93, <4 x float> splat (float 1.000000e+00))
  %95 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %94, !fpmath !15
  %96 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %95, <4 x float> %92, <4 x float> %87)
  %97 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %95, %88
  %98 = add i32 %48, 1
  %99 = icmp eq i32 %48, %4
  br i1 %99, label %100, label %45

100:                                              ; preds = %45, %20
  %101 = phi <4 x float> [ zeroinitializer, %20 ], [ %97, %45 ]
  %102 = phi <4 x float> [ zeroinitializer, %20 ], [ %96, %45 ]
  %103 = fcmp reassoc nnan ninf nsz arcp afn ogt <4 x float> %101, zeroinitializer
  %104 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %102, %101, !fpmath !15
  %105 = select <4 x i1> %103, <4 x float> %104, <4 x float> %25
  %106 = icmp eq i32 %7, 1
  %107 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 4
  %108 = extractelement <4 x float> %105, i64 0
  %109 = fcmp reassoc nnan ninf nsz arcp afn ogt float %108, 1.000000e+00
  %110 = select i1 %106, i1 true, i1 %109
  br i1 %110, label %111, label %118

111:                                              ; preds = %100
  %112 = load float, ptr addrspace(4) %6, align 4, !tbaa !16, !amdgpu.noclobber !14
  %113 = load float, ptr addrspace(4) %107, align 4, !tbaa !16, !amdgpu.noclobber !14
  %114 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %108)
  %115 = fmul reassoc nnan ninf nsz arcp afn float %113, %114
  %116 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %115)
  %117 = fmul reassoc nnan ninf nsz arcp afn float %116, %112
  br label %137

118:                                              ; preds = %100
  %119 = fcmp reassoc nnan ninf nsz arcp afn olt float %108, 0x3FA4B5DCC0000000
  br i1 %119, label %120, label %123

120:                                              ; preds = %118
  %121 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %108)
  %122 = fmul reassoc nnan ninf nsz arcp afn float %121, 0x3FB3D07220000000
  br label %137

123:                                              ; preds = %118
  %124 = fmul reassoc nnan ninf nsz arcp afn float %108, 2.550000e+02
  %125 = fptosi float %124 to i32
  %126 = tail call i32 @llvm.smax.i32(i32 %125, i32 0)
  %127 = tail call i32 @llvm.umin.i32(i32 %126, i32 254)
  %128 = zext nneg i32 %127 to i64
  %129 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %128
  %130 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %108)
  %131 = fsub reassoc nnan ninf nsz arcp afn float %108, %130
  %132 = load <2 x float>, ptr addrspace(4) %129, align 4, !tbaa !16
  %133 = extractelement <2 x float> %132, i64 0
  %134 = extractelement <2 x float> %132, i64 1
  %135 = fsub reassoc nnan ninf nsz arcp afn float %134, %133
  %136 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %131, float %135, float %133)
  br label %137

137:                                              ; preds = %111, %120, %123
  %138 = phi nsz float [ %117, %111 ], [ %122, %120 ], [ %136, %123 ]
  %139 = insertelement <4 x float> %105, float %138, i64 0
  %140 = extractelement <4 x float> %105, i64 1
  %141 = fcmp reassoc nnan ninf nsz arcp afn ogt float %140, 1.000000e+00
  %142 = select i1 %106, i1 true, i1 %141
  br i1 %142, label %162, label %143

143:                                              ; preds = %137
  %144 = fcmp reassoc nnan ninf nsz arcp afn olt float %140, 0x3FA4B5DCC0000000
  br i1 %144, label %159, label %145

145:                                              ; preds = %143
  %146 = fmul reassoc nnan ninf nsz arcp afn float %140, 2.550000e+02
  %147 = fptosi float %146 to i32
  %148 = tail call i32 @llvm.smax.i32(i32 %147, i32 0)
  %149 = tail call i32 @llvm.umin.i32(i32 %148, i32 254)
  %150 = zext nneg i32 %149 to i64
  %151 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %150
  %152 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %140)
  %153 = fsub reassoc nnan ninf nsz arcp afn float %140, %152
  %154 = load <2 x float>, ptr addrspace(4) %151, align 4, !tbaa !16
  %155 = extractelement <2 x float> %154, i64 0
  %156 = extractelement <2 x float> %154, i64 1
  %157 = fsub reassoc nnan ninf nsz arcp afn float %156, %155
  %158 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %153, float %157, float %155)
  br label %169

159:                                              ; preds = %143
  %160 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %140)
  %161 = fmul reassoc nnan ninf nsz arcp afn float %160, 0x3FB3D07220000000
  br label %169

162:                                              ; preds = %137
  %163 = load float, ptr addrspace(4) %6, align 4, !tbaa !16, !amdgpu.noclobber !14
  %164 = load float, ptr addrspace(4) %107, align 4, !tbaa !16, !amdgpu.noclobber !14
  %165 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %140)
  %166 = fmul reassoc nnan ninf nsz arcp afn float %164, %165
  %167 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %166)
  %168 = fmul reassoc nnan ninf nsz arcp afn float %167, %163
  br label %169

169:                                              ; preds = %162, %159, %145
  %170 = phi nsz float [ %168, %162 ], [ %161, %159 ], [ %158, %145 ]
  %171 = insertelement <4 x float> %139, float %170, i64 1
  %172 = extractelement <4 x float> %105, i64 2
  %173 = fcmp reassoc nnan ninf nsz arcp afn ogt float %172, 1.000000e+00
  %174 = select i1 %106, i1 true, i1 %173
  br i1 %174, label %194, label %175

175:                                              ; preds = %169
  %176 = fcmp reassoc nnan ninf nsz arcp afn olt float %172, 0x3FA4B5DCC0000000
  br i1 %176, label %191, label %177

177:                                              ; preds = %175
  %178 = fmul reassoc nnan ninf nsz arcp afn float %172, 2.550000e+02
  %179 = fptosi float %178 to i32
  %180 = tail call i32 @llvm.smax.i32(i32 %179, i32 0)
  %181 = tail call i32 @llvm.umin.i32(i32 %180, i32 254)
  %182 = zext nneg i32 %181 to i64
  %183 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %182
  %184 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %172)
  %185 = fsub reassoc nnan ninf nsz arcp afn float %172, %184
  %186 = load <2 x float>, ptr addrspace(4) %183, align 4, !tbaa !16
  %187 = extractelement <2 x float> %186, i64 0
  %188 = extractelement <2 x float> %186, i64 1
  %189 = fsub reassoc nnan ninf nsz arcp afn float %188, %187
  %190 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %185, float %189, float %187)
  br label %201

191:                                              ; preds = %175
  %192 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %172)
  %193 = fmul reassoc nnan ninf nsz arcp afn float %192, 0x3FB3D07220000000
  br label %201

194:                                              ; preds = %169
  %195 = load float, ptr addrspace(4) %6, align 4, !tbaa !16, !amdgpu.noclobber !14
  %196 = load float, ptr addrspace(4) %107, align 4, !tbaa !16, !amdgpu.noclobber !14
  %197 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %172)
  %198 = fmul reassoc nnan ninf nsz arcp afn float %196, %197
  %199 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %198)
  %200 = fmul reassoc nnan ninf nsz arcp afn float %199, %195
  br label %201

201:                                              ; preds = %194, %191, %177
  %202 = phi nsz float [ %200, %194 ], [ %193, %191 ], [ %190, %177 ]
  %203 = insertelement <4 x float> %171, float %202, i64 2
  switch i32 %7, label %254 [
    i32 2, label %204
    i32 3, label %210
    i32 7, label %246
  ]

204:                                              ; preds = %201
  %205 = shufflevector <4 x float> %203, <4 x float> poison, <4 x i32> <i32 1, i32 2, i32 0, i32 3>
  %206 = fneg reassoc nnan ninf nsz arcp afn <4 x float> %203
  %207 = shufflevector <4 x float> %206, <4 x float> poison, <4 x i32> <i32 2, i32 0, i32 1, i32 3>
  %208 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %205, <4 x float> splat (float 0x3FD3333340000000), <4 x float> %207)
  %209 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.maxnum.v4f32(<4 x float> %208, <4 x float> zeroinitializer)
  br label %254

210:                                              ; preds = %201
  %211 = fcmp reassoc nnan ninf nsz arcp afn ogt float %170, %202
  br i1 %211, label %212, label %241

212:                                              ; preds = %210
  %213 = fsub reassoc nnan ninf nsz arcp afn float %170, %202
  %214 = fcmp reassoc nnan ninf nsz arcp afn ogt float %213, 1.000000e+00
  br i1 %214, label %215, label %222

215:                                              ; preds = %212
  %216 = load float, ptr addrspace(4) %6, align 4, !tbaa !16, !amdgpu.noclobber !14
  %217 = load float, ptr addrspace(4) %107, align 4, !tbaa !16, !amdgpu.noclobber !14
  %218 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %213)
  %219 = fmul reassoc nnan ninf nsz arcp afn float %217, %218
  %220 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %219)
  %221 = fmul reassoc nnan ninf nsz arcp afn float %220, %216
  br label %243

222:                                              ; preds = %212
  %223 = fcmp reassoc nnan ninf nsz arcp afn olt float %213, 0x3FA4B5DCC0000000
  br i1 %223, label %224, label %227

224:                                              ; preds = %222
  %225 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %213)
  %226 = fmul reassoc nnan ninf nsz arcp afn float %225, 0x3FB3D07220000000
  br label %243

227:                                              ; preds = %222
  %228 = fmul reassoc nnan ninf nsz arcp afn float %213, 2.550000e+02
  %229 = fptosi float %228 to i32
  %230 = tail call i32 @llvm.smax.i32(i32 %229, i32 0)
  %231 = tail call i32 @llvm.umin.i32(i32 %230, i32 254)
  %232 = zext nneg i32 %231 to i64
  %233 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %232
  %234 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %213)
  %235 = fsub reassoc nnan ninf nsz arcp afn float %213, %234
  %236 = load <2 x float>, ptr addrspace(4) %233, align 4, !tbaa !16
  %237 = extractelement <2 x float> %236, i64 0
  %238 = extractelement <2 x float> %236, i64 1
  %239 = fsub reassoc nnan ninf nsz arcp afn float %238, %237
  %240 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %235, float %239, float %237)
  br label %243

241:                                              ; preds = %210
  %242 = fneg reassoc nnan ninf nsz arcp afn float %138
  br label %243

243:                                              ; preds = %227, %224, %215, %241
  %244 = phi reassoc nnan ninf nsz arcp afn float [ %242, %241 ], [ %221, %215 ], [ %226, %224 ], [ %240, %227 ]
  %245 = insertelement <4 x float> %203, float %244, i64 0
  br label %254

246:                                              ; preds = %201
  %247 = fmul reassoc nnan ninf nsz arcp afn float %170, %170
  %248 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %138, float %138, float %247)
  %249 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.rsq.f32(float %248)
  %250 = insertelement <4 x float> poison, float %249, i64 0
  %251 = shufflevector <4 x float> %250, <4 x float> poison, <4 x i32> zeroinitializer
  %252 = fmul reassoc nnan ninf nsz arcp afn <4 x float> %251, %203
  %253 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.minnum.v4f32(<4 x float> %252, <4 x float> nofpclass(nan inf) %5)
  br label %254

254:                                              ; preds = %246, %243, %204, %201
  %255 = phi nsz <4 x float> [ %203, %201 ], [ %209, %204 ], [ %245, %243 ], [ %253, %246 ]
  %256 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %23
  store <4 x float> %255, ptr addrspace(1) %256, align 16, !tbaa !13
  br label %257

257:                                              ; preds = %8, %14, %254
  ret void
}

; Function Attrs: alwaysinline nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected void @__clang_ocl_kern_imp_filter(ptr addrspace(1) noundef readonly align 16 captures(none) %0, ptr addrspace(1) noundef writeonly align 16 captures(none) %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, <4 x float> noundef nofpclass(nan inf) %5, ptr addrspace(4) noundef readonly align 4 captures(none) %6, i32 noundef %7) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %10 = shl i32 %9, 4
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add i32 %10, %11
  %13 = icmp slt i32 %12, %2
  br i1 %13, label %14, label %257

14:                                               ; preds = %8
  %15 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %16 = shl i32 %15, 4
  %17 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %18 = add i32 %16, %17
  %19 = icmp slt i32 %18, %3
  br i1 %19, label %20, label %257

20:                                               ; preds = %14
  %21 = mul nsw i32 %2, %18
  %22 = add nsw i32 %21, %12
  %23 = sext i32 %22 to i64
  %24 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %23
  %25 = load <4 x float>, ptr addrspace(1) %24, align 16, !tbaa !13
  %26 = icmp slt i32 %4, 0
  br i1 %26, label %100, label %27

27:                                               ; preds = %20
  %28 = sub nsw i32 0, %4
  %29 = add nsw i32 %3, -1
  %30 = add nsw i32 %2, -1
  %31 = tail call i32 @llvm.smax.i32(i32 %12, i32 2)
  %32 = add nsw i32 %31, -2
  %33 = tail call i32 @llvm.smin.i32(i32 %32, i32 %30)
  %34 = tail call i32 @llvm.smax.i32(i32 %12, i32 1)
  %35 = add nsw i32 %34, -1
  %36 = tail call i32 @llvm.smin.i32(i32 %35, i32 %30)
  %37 = tail call i32 @llvm.smax.i32(i32 %12, i32 0)
  %38 = tail call i32 @llvm.smin.i32(i32 %37, i32 %30)
  %39 = tail call i32 @llvm.smax.i32(i32 %12, i32 -1)
  %40 = add nsw i32 %39, 1
  %41 = tail call i32 @llvm.smin.i32(i32 %40, i32 %30)
  %42 = tail call i32 @llvm.smax.i32(i32 %12, i32 -2)
  %43 = add nsw i32 %42, 2
  %44 = tail call i32 @llvm.smin.i32(i32 %43, i32 %30)
  br label %45

45:                                               ; preds = %27, %45
  %46 = phi <4 x float> [ zeroinitializer, %27 ], [ %96, %45 ]
  %47 = phi <4 x float> [ zeroinitializer, %27 ], [ %97, %45 ]
  %48 = phi i32 [ %28, %27 ], [ %98, %45 ]
  %49 = add nsw i32 %48, %18
  %50 = tail call i32 @llvm.smax.i32(i32 %49, i32 0)
  %51 = tail call i32 @llvm.smin.i32(i32 %50, i32 %29)
  %52 = mul nsw i32 %51, %2
  %53 = add nsw i32 %33, %52
  %54 = sext i32 %53 to i64
  %55 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %54
  %56 = load <4 x float>, ptr addrspace(1) %55, align 16, !tbaa !13
  %57 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %56, %25
  %58 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %57, <4 x float> %57, <4 x float> splat (float 1.000000e+00))
  %59 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %58, !fpmath !15
  %60 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %59, <4 x float> %56, <4 x float> %46)
  %61 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %59, %47
  %62 = add nsw i32 %36, %52
  %63 = sext i32 %62 to i64
  %64 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %63
  %65 = load <4 x float>, ptr addrspace(1) %64, align 16, !tbaa !13
  %66 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %65, %25
  %67 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %66, <4 x float> %66, <4 x float> splat (float 1.000000e+00))
  %68 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %67, !fpmath !15
  %69 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %68, <4 x float> %65, <4 x float> %60)
  %70 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %68, %61
  %71 = add nsw i32 %38, %52
  %72 = sext i32 %71 to i64
  %73 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %72
  %74 = load <4 x float>, ptr addrspace(1) %73, align 16, !tbaa !13
  %75 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %74, %25
  %76 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %75, <4 x float> %75, <4 x float> splat (float 1.000000e+00))
  %77 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %76, !fpmath !15
  %78 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %77, <4 x float> %74, <4 x float> %69)
  %79 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %77, %70
  %80 = add nsw i32 %41, %52
  %81 = sext i32 %80 to i64
  %82 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %81
  %83 = load <4 x float>, ptr addrspace(1) %82, align 16, !tbaa !13
  %84 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %83, %25
  %85 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %84, <4 x float> %84, <4 x float> splat (float 1.000000e+00))
  %86 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %85, !fpmath !15
  %87 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %86, <4 x float> %83, <4 x float> %78)
  %88 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %86, %79
  %89 = add nsw i32 %44, %52
  %90 = sext i32 %89 to i64
  %91 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %90
  %92 = load <4 x float>, ptr addrspace(1) %91, align 16, !tbaa !13
  %93 = fsub reassoc nnan ninf nsz arcp afn <4 x float> %92, %25
  %94 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %93, <4 x float> %93, <4 x float> splat (float 1.000000e+00))
  %95 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %5, %94, !fpmath !15
  %96 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %95, <4 x float> %92, <4 x float> %87)
  %97 = fadd reassoc nnan ninf nsz arcp afn <4 x float> %95, %88
  %98 = add i32 %48, 1
  %99 = icmp eq i32 %48, %4
  br i1 %99, label %100, label %45

100:                                              ; preds = %45, %20
  %101 = phi <4 x float> [ zeroinitializer, %20 ], [ %97, %45 ]
  %102 = phi <4 x float> [ zeroinitializer, %20 ], [ %96, %45 ]
  %103 = fcmp reassoc nnan ninf nsz arcp afn ogt <4 x float> %101, zeroinitializer
  %104 = fdiv reassoc nnan ninf nsz arcp afn <4 x float> %102, %101, !fpmath !15
  %105 = select <4 x i1> %103, <4 x float> %104, <4 x float> %25
  %106 = icmp eq i32 %7, 1
  %107 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 4
  %108 = extractelement <4 x float> %105, i64 0
  %109 = fcmp reassoc nnan ninf nsz arcp afn ogt float %108, 1.000000e+00
  %110 = select i1 %106, i1 true, i1 %109
  br i1 %110, label %111, label %118

111:                                              ; preds = %100
  %112 = load float, ptr addrspace(4) %6, align 4, !tbaa !16
  %113 = load float, ptr addrspace(4) %107, align 4, !tbaa !16
  %114 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %108)
  %115 = fmul reassoc nnan ninf nsz arcp afn float %113, %114
  %116 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %115)
  %117 = fmul reassoc nnan ninf nsz arcp afn float %116, %112
  br label %137

118:                                              ; preds = %100
  %119 = fcmp reassoc nnan ninf nsz arcp afn olt float %108, 0x3FA4B5DCC0000000
  br i1 %119, label %120, label %123

120:                                              ; preds = %118
  %121 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %108)
  %122 = fmul reassoc nnan ninf nsz arcp afn float %121, 0x3FB3D07220000000
  br label %137

123:                                              ; preds = %118
  %124 = fmul reassoc nnan ninf nsz arcp afn float %108, 2.550000e+02
  %125 = fptosi float %124 to i32
  %126 = tail call i32 @llvm.smax.i32(i32 %125, i32 0)
  %127 = tail call i32 @llvm.umin.i32(i32 %126, i32 254)
  %128 = zext nneg i32 %127 to i64
  %129 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %128
  %130 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %108)
  %131 = fsub reassoc nnan ninf nsz arcp afn float %108, %130
  %132 = load <2 x float>, ptr addrspace(4) %129, align 4, !tbaa !16
  %133 = extractelement <2 x float> %132, i64 0
  %134 = extractelement <2 x float> %132, i64 1
  %135 = fsub reassoc nnan ninf nsz arcp afn float %134, %133
  %136 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %131, float %135, float %133)
  br label %137

137:                                              ; preds = %111, %120, %123
  %138 = phi nsz float [ %117, %111 ], [ %122, %120 ], [ %136, %123 ]
  %139 = insertelement <4 x float> %105, float %138, i64 0
  %140 = extractelement <4 x float> %105, i64 1
  %141 = fcmp reassoc nnan ninf nsz arcp afn ogt float %140, 1.000000e+00
  %142 = select i1 %106, i1 true, i1 %141
  br i1 %142, label %162, label %143

143:                                              ; preds = %137
  %144 = fcmp reassoc nnan ninf nsz arcp afn olt float %140, 0x3FA4B5DCC0000000
  br i1 %144, label %159, label %145

145:                                              ; preds = %143
  %146 = fmul reassoc nnan ninf nsz arcp afn float %140, 2.550000e+02
  %147 = fptosi float %146 to i32
  %148 = tail call i32 @llvm.smax.i32(i32 %147, i32 0)
  %149 = tail call i32 @llvm.umin.i32(i32 %148, i32 254)
  %150 = zext nneg i32 %149 to i64
  %151 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %150
  %152 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %140)
  %153 = fsub reassoc nnan ninf nsz arcp afn float %140, %152
  %154 = load <2 x float>, ptr addrspace(4) %151, align 4, !tbaa !16
  %155 = extractelement <2 x float> %154, i64 0
  %156 = extractelement <2 x float> %154, i64 1
  %157 = fsub reassoc nnan ninf nsz arcp afn float %156, %155
  %158 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %153, float %157, float %155)
  br label %169

159:                                              ; preds = %143
  %160 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %140)
  %161 = fmul reassoc nnan ninf nsz arcp afn float %160, 0x3FB3D07220000000
  br label %169

162:                                              ; preds = %137
  %163 = load float, ptr addrspace(4) %6, align 4, !tbaa !16
  %164 = load float, ptr addrspace(4) %107, align 4, !tbaa !16
  %165 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %140)
  %166 = fmul reassoc nnan ninf nsz arcp afn float %164, %165
  %167 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %166)
  %168 = fmul reassoc nnan ninf nsz arcp afn float %167, %163
  br label %169

169:                                              ; preds = %162, %159, %145
  %170 = phi nsz float [ %168, %162 ], [ %161, %159 ], [ %158, %145 ]
  %171 = insertelement <4 x float> %139, float %170, i64 1
  %172 = extractelement <4 x float> %105, i64 2
  %173 = fcmp reassoc nnan ninf nsz arcp afn ogt float %172, 1.000000e+00
  %174 = select i1 %106, i1 true, i1 %173
  br i1 %174, label %194, label %175

175:                                              ; preds = %169
  %176 = fcmp reassoc nnan ninf nsz arcp afn olt float %172, 0x3FA4B5DCC0000000
  br i1 %176, label %191, label %177

177:                                              ; preds = %175
  %178 = fmul reassoc nnan ninf nsz arcp afn float %172, 2.550000e+02
  %179 = fptosi float %178 to i32
  %180 = tail call i32 @llvm.smax.i32(i32 %179, i32 0)
  %181 = tail call i32 @llvm.umin.i32(i32 %180, i32 254)
  %182 = zext nneg i32 %181 to i64
  %183 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %182
  %184 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %172)
  %185 = fsub reassoc nnan ninf nsz arcp afn float %172, %184
  %186 = load <2 x float>, ptr addrspace(4) %183, align 4, !tbaa !16
  %187 = extractelement <2 x float> %186, i64 0
  %188 = extractelement <2 x float> %186, i64 1
  %189 = fsub reassoc nnan ninf nsz arcp afn float %188, %187
  %190 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %185, float %189, float %187)
  br label %201

191:                                              ; preds = %175
  %192 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %172)
  %193 = fmul reassoc nnan ninf nsz arcp afn float %192, 0x3FB3D07220000000
  br label %201

194:                                              ; preds = %169
  %195 = load float, ptr addrspace(4) %6, align 4, !tbaa !16
  %196 = load float, ptr addrspace(4) %107, align 4, !tbaa !16
  %197 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %172)
  %198 = fmul reassoc nnan ninf nsz arcp afn float %196, %197
  %199 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %198)
  %200 = fmul reassoc nnan ninf nsz arcp afn float %199, %195
  br label %201

201:                                              ; preds = %194, %191, %177
  %202 = phi nsz float [ %200, %194 ], [ %193, %191 ], [ %190, %177 ]
  %203 = insertelement <4 x float> %171, float %202, i64 2
  switch i32 %7, label %254 [
    i32 2, label %204
    i32 3, label %210
    i32 7, label %246
  ]

204:                                              ; preds = %201
  %205 = shufflevector <4 x float> %203, <4 x float> poison, <4 x i32> <i32 1, i32 2, i32 0, i32 3>
  %206 = fneg reassoc nnan ninf nsz arcp afn <4 x float> %203
  %207 = shufflevector <4 x float> %206, <4 x float> poison, <4 x i32> <i32 2, i32 0, i32 1, i32 3>
  %208 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.fmuladd.v4f32(<4 x float> %205, <4 x float> splat (float 0x3FD3333340000000), <4 x float> %207)
  %209 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.maxnum.v4f32(<4 x float> %208, <4 x float> zeroinitializer)
  br label %254

210:                                              ; preds = %201
  %211 = fcmp reassoc nnan ninf nsz arcp afn ogt float %170, %202
  br i1 %211, label %212, label %241

212:                                              ; preds = %210
  %213 = fsub reassoc nnan ninf nsz arcp afn float %170, %202
  %214 = fcmp reassoc nnan ninf nsz arcp afn ogt float %213, 1.000000e+00
  br i1 %214, label %215, label %222

215:                                              ; preds = %212
  %216 = load float, ptr addrspace(4) %6, align 4, !tbaa !16
  %217 = load float, ptr addrspace(4) %107, align 4, !tbaa !16
  %218 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.log.f32(float nofpclass(nan inf) %213)
  %219 = fmul reassoc nnan ninf nsz arcp afn float %217, %218
  %220 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.exp2.f32(float %219)
  %221 = fmul reassoc nnan ninf nsz arcp afn float %220, %216
  br label %243

222:                                              ; preds = %212
  %223 = fcmp reassoc nnan ninf nsz arcp afn olt float %213, 0x3FA4B5DCC0000000
  br i1 %223, label %224, label %227

224:                                              ; preds = %222
  %225 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fabs.f32(float nofpclass(nan inf) %213)
  %226 = fmul reassoc nnan ninf nsz arcp afn float %225, 0x3FB3D07220000000
  br label %243

227:                                              ; preds = %222
  %228 = fmul reassoc nnan ninf nsz arcp afn float %213, 2.550000e+02
  %229 = fptosi float %228 to i32
  %230 = tail call i32 @llvm.smax.i32(i32 %229, i32 0)
  %231 = tail call i32 @llvm.umin.i32(i32 %230, i32 254)
  %232 = zext nneg i32 %231 to i64
  %233 = getelementptr inbounds nuw float, ptr addrspace(4) %6, i64 %232
  %234 = tail call reassoc nnan ninf nsz arcp afn float @llvm.floor.f32(float nofpclass(nan inf) %213)
  %235 = fsub reassoc nnan ninf nsz arcp afn float %213, %234
  %236 = load <2 x float>, ptr addrspace(4) %233, align 4, !tbaa !16
  %237 = extractelement <2 x float> %236, i64 0
  %238 = extractelement <2 x float> %236, i64 1
  %239 = fsub reassoc nnan ninf nsz arcp afn float %238, %237
  %240 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %235, float %239, float %237)
  br label %243

241:                                              ; preds = %210
  %242 = fneg reassoc nnan ninf nsz arcp afn float %138
  br label %243

243:                                              ; preds = %227, %224, %215, %241
  %244 = phi reassoc nnan ninf nsz arcp afn float [ %242, %241 ], [ %221, %215 ], [ %226, %224 ], [ %240, %227 ]
  %245 = insertelement <4 x float> %203, float %244, i64 0
  br label %254

246:                                              ; preds = %201
  %247 = fmul reassoc nnan ninf nsz arcp afn float %170, %170
  %248 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %138, float %138, float %247)
  %249 = tail call reassoc nnan ninf nsz arcp afn float @llvm.amdgcn.rsq.f32(float %248)
  %250 = insertelement <4 x float> poison, float %249, i64 0
  %251 = shufflevector <4 x float> %250, <4 x float> poison, <4 x i32> zeroinitializer
  %252 = fmul reassoc nnan ninf nsz arcp afn <4 x float> %251, %203
  %253 = tail call reassoc nnan ninf nsz arcp afn <4 x float> @llvm.minnum.v4f32(<4 x float> %252, <4 x float> %5)
  br label %254

254:                                              ; preds = %201, %246, %243, %204
  %255 = phi nsz <4 x float> [ %203, %201 ], [ %209, %204 ], [ %245, %243 ], [ %253, %246 ]
  %256 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %23
  store <4 x float> %255, ptr addrspace(1) %256, align 16, !tbaa !13
  br label %257

257:                                              ; preds = %8, %14, %254
  ret void
}

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @product(ptr addrspace(1) noundef readonly align 4 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, ptr addrspace(1) noundef writeonly align 4 captures(none) %2, i32 noundef %3, i32 noundef %4, i32 noundef %5) local_unnamed_addr #2 !kernel_arg_addr_space !18 !kernel_arg_access_qual !19 !kernel_arg_type !20 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 !reqd_work_group_size !22 {
  %7 = icmp sgt i32 %5, 0
  br i1 %7, label %17, label %8

8:                                                ; preds = %6
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %10 = shl i32 %9, 4
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add i32 %10, %11
  %13 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %14 = shl i32 %13, 4
  %15 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %16 = add i32 %14, %15
  br label %67

17:                                               ; preds = %6
  %18 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %19 = lshr i32 %18, 5
  %20 = and i32 %18, 31
  %21 = getelementptr inbounds nuw float, ptr addrspace(3) @product.left, i32 %20
  %22 = getelementptr inbounds nuw float, ptr addrspace(3) @product.right, i32 %20
  %23 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %24 = shl i32 %23, 4
  %25 = add i32 %24, %18
  %26 = icmp sge i32 %25, %3
  %27 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %28 = shl i32 %27, 4
  %29 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %30 = add i32 %28, %29
  %31 = icmp sge i32 %30, %4
  %32 = sext i32 %4 to i64
  %33 = sext i32 %30 to i64
  %34 = getelementptr float, ptr addrspace(1) %1, i64 %33
  %35 = shl nuw nsw i32 %18, 2
  %36 = and i32 %35, 60
  %37 = getelementptr inbounds nuw float, ptr addrspace(3) @product.left, i32 %36
  %38 = lshr i32 %18, 2
  %39 = and i32 %38, 252
  %40 = getelementptr inbounds nuw float, ptr addrspace(3) @product.right, i32 %39
  %41 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %21, i32 %19
  %42 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %22, i32 %19
  %43 = add nuw nsw i32 %19, 8
  %44 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %21, i32 %43
  %45 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %22, i32 %43
  br label %46

46:                                               ; preds = %17, %207
  %47 = phi nsz float [ 0.000000e+00, %17 ], [ %177, %207 ]
  %48 = phi nsz float [ 0.000000e+00, %17 ], [ %180, %207 ]
  %49 = phi nsz float [ 0.000000e+00, %17 ], [ %183, %207 ]
  %50 = phi nsz float [ 0.000000e+00, %17 ], [ %186, %207 ]
  %51 = phi nsz float [ 0.000000e+00, %17 ], [ %189, %207 ]
  %52 = phi nsz float [ 0.000000e+00, %17 ], [ %190, %207 ]
  %53 = phi nsz float [ 0.000000e+00, %17 ], [ %191, %207 ]
  %54 = phi nsz float [ 0.000000e+00, %17 ], [ %192, %207 ]
  %55 = phi nsz float [ 0.000000e+00, %17 ], [ %195, %207 ]
  %56 = phi nsz float [ 0.000000e+00, %17 ], [ %196, %207 ]
  %57 = phi nsz float [ 0.000000e+00, %17 ], [ %197, %207 ]
  %58 = phi nsz float [ 0.000000e+00, %17 ], [ %198, %207 ]
  %59 = phi nsz float [ 0.000000e+00, %17 ], [ %201, %207 ]
  %60 = phi nsz float [ 0.000000e+00, %17 ], [ %202, %207 ]
  %61 = phi nsz float [ 0.000000e+00, %17 ], [ %203, %207 ]
  %62 = phi nsz float [ 0.000000e+00, %17 ], [ %204, %207 ]
  %63 = phi i32 [ 0, %17 ], [ %208, %207 ]
  %64 = add nuw nsw i32 %19, %63
  %65 = icmp sge i32 %64, %5
  %66 = or i1 %65, %26
  br i1 %66, label %93, label %87

67:                                               ; preds = %207, %8
  %68 = phi i32 [ %16, %8 ], [ %30, %207 ]
  %69 = phi i32 [ %12, %8 ], [ %25, %207 ]
  %70 = phi nsz float [ 0.000000e+00, %8 ], [ %177, %207 ]
  %71 = phi nsz float [ 0.000000e+00, %8 ], [ %180, %207 ]
  %72 = phi nsz float [ 0.000000e+00, %8 ], [ %183, %207 ]
  %73 = phi nsz float [ 0.000000e+00, %8 ], [ %186, %207 ]
  %74 = phi nsz float [ 0.000000e+00, %8 ], [ %189, %207 ]
  %75 = phi nsz float [ 0.000000e+00, %8 ], [ %190, %207 ]
  %76 = phi nsz float [ 0.000000e+00, %8 ], [ %191, %207 ]
  %77 = phi nsz float [ 0.000000e+00, %8 ], [ %192, %207 ]
  %78 = phi nsz float [ 0.000000e+00, %8 ], [ %195, %207 ]
  %79 = phi nsz float [ 0.000000e+00, %8 ], [ %196, %207 ]
  %80 = phi nsz float [ 0.000000e+00, %8 ], [ %197, %207 ]
  %81 = phi nsz float [ 0.000000e+00, %8 ], [ %198, %207 ]
  %82 = phi nsz float [ 0.000000e+00, %8 ], [ %201, %207 ]
  %83 = phi nsz float [ 0.000000e+00, %8 ], [ %202, %207 ]
  %84 = phi nsz float [ 0.000000e+00, %8 ], [ %203, %207 ]
  %85 = phi nsz float [ 0.000000e+00, %8 ], [ %204, %207 ]
  %86 = icmp slt i32 %69, %3
  br i1 %86, label %210, label %234

87:                                               ; preds = %46
  %88 = mul nsw i32 %64, %3
  %89 = add nsw i32 %88, %25
  %90 = sext i32 %89 to i64
  %91 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %90
  %92 = load float, ptr addrspace(1) %91, align 4, !tbaa !16
  br label %93

93:                                               ; preds = %46, %87
  %94 = phi reassoc nnan ninf nsz arcp afn float [ %92, %87 ], [ 0.000000e+00, %46 ]
  store float %94, ptr addrspace(3) %41, align 4, !tbaa !16
  %95 = or i1 %65, %31
  br i1 %95, label %101, label %96

96:                                               ; preds = %93
  %97 = zext nneg i32 %64 to i64
  %98 = mul nsw i64 %97, %32
  %99 = getelementptr float, ptr addrspace(1) %34, i64 %98
  %100 = load float, ptr addrspace(1) %99, align 4, !tbaa !16
  br label %101

101:                                              ; preds = %93, %96
  %102 = phi reassoc nnan ninf nsz arcp afn float [ %100, %96 ], [ 0.000000e+00, %93 ]
  store float %102, ptr addrspace(3) %42, align 4, !tbaa !16
  %103 = add nuw nsw i32 %43, %63
  %104 = icmp sge i32 %103, %5
  %105 = or i1 %104, %26
  br i1 %105, label %112, label %106

106:                                              ; preds = %101
  %107 = mul nsw i32 %103, %3
  %108 = add nsw i32 %107, %25
  %109 = sext i32 %108 to i64
  %110 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %109
  %111 = load float, ptr addrspace(1) %110, align 4, !tbaa !16
  br label %112

112:                                              ; preds = %106, %101
  %113 = phi reassoc nnan ninf nsz arcp afn float [ %111, %106 ], [ 0.000000e+00, %101 ]
  store float %113, ptr addrspace(3) %44, align 4, !tbaa !16
  %114 = or i1 %104, %31
  br i1 %114, label %120, label %115

115:                                              ; preds = %112
  %116 = zext nneg i32 %103 to i64
  %117 = mul nsw i64 %116, %32
  %118 = getelementptr float, ptr addrspace(1) %34, i64 %117
  %119 = load float, ptr addrspace(1) %118, align 4, !tbaa !16
  br label %120

120:                                              ; preds = %115, %112
  %121 = phi reassoc nnan ninf nsz arcp afn float [ %119, %115 ], [ 0.000000e+00, %112 ]
  store float %121, ptr addrspace(3) %45, align 4, !tbaa !16
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %122

122:                                              ; preds = %122, %120
  %123 = phi nsz float [ %47, %120 ], [ %177, %122 ]
  %124 = phi nsz float [ %48, %120 ], [ %180, %122 ]
  %125 = phi nsz float [ %49, %120 ], [ %183, %122 ]
  %126 = phi nsz float [ %50, %120 ], [ %186, %122 ]
  %127 = phi nsz float [ %51, %120 ], [ %189, %122 ]
  %128 = phi nsz float [ %52, %120 ], [ %190, %122 ]
  %129 = phi nsz float [ %53, %120 ], [ %191, %122 ]
  %130 = phi nsz float [ %54, %120 ], [ %192, %122 ]
  %131 = phi nsz float [ %55, %120 ], [ %195, %122 ]
  %132 = phi nsz float [ %56, %120 ], [ %196, %122 ]
  %133 = phi nsz float [ %57, %120 ], [ %197, %122 ]
  %134 = phi nsz float [ %58, %120 ], [ %198, %122 ]
  %135 = phi nsz float [ %59, %120 ], [ %201, %122 ]
  %136 = phi nsz float [ %60, %120 ], [ %202, %122 ]
  %137 = phi nsz float [ %61, %120 ], [ %203, %122 ]
  %138 = phi nsz float [ %62, %120 ], [ %204, %122 ]
  %139 = phi i32 [ 0, %120 ], [ %205, %122 ]
  %140 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %37, i32 %139
  %141 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %40, i32 %139
  %142 = load float, ptr addrspace(3) %140, align 4, !tbaa !16
  %143 = load float, ptr addrspace(3) %141, align 4, !tbaa !16
  %144 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %143, float %123)
  %145 = getelementptr inbounds nuw i8, ptr addrspace(3) %141, i32 4
  %146 = load float, ptr addrspace(3) %145, align 4, !tbaa !16
  %147 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %146, float %124)
  %148 = getelementptr inbounds nuw i8, ptr addrspace(3) %141, i32 8
  %149 = load float, ptr addrspace(3) %148, align 4, !tbaa !16
  %150 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %149, float %125)
  %151 = getelementptr inbounds nuw i8, ptr addrspace(3) %141, i32 12
  %152 = load float, ptr addrspace(3) %151, align 4, !tbaa !16
  %153 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %152, float %126)
  %154 = getelementptr inbounds nuw i8, ptr addrspace(3) %140, i32 4
  %155 = load float, ptr addrspace(3) %154, align 4, !tbaa !16
  %156 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %143, float %127)
  %157 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %146, float %128)
  %158 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %149, float %129)
  %159 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %152, float %130)
  %160 = getelementptr inbounds nuw i8, ptr addrspace(3) %140, i32 8
  %161 = load float, ptr addrspace(3) %160, align 4, !tbaa !16
  %162 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %143, float %131)
  %163 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %146, float %132)
  %164 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %149, float %133)
  %165 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %152, float %134)
  %166 = getelementptr inbounds nuw i8, ptr addrspace(3) %140, i32 12
  %167 = load float, ptr addrspace(3) %166, align 4, !tbaa !16
  %168 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %143, float %135)
  %169 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %146, float %136)
  %170 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %149, float %137)
  %171 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %152, float %138)
  %172 = or disjoint i32 %139, 1
  %173 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %37, i32 %172
  %174 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %40, i32 %172
  %175 = load float, ptr addrspace(3) %173, align 4, !tbaa !16
  %176 = load float, ptr addrspace(3) %174, align 4, !tbaa !16
  %177 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %176, float %144)
  %178 = getelementptr inbounds nuw i8, ptr addrspace(3) %174, i32 4
  %179 = load float, ptr addrspace(3) %178, align 4, !tbaa !16
  %180 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %179, float %147)
  %181 = getelementptr inbounds nuw i8, ptr addrspace(3) %174, i32 8
  %182 = load float, ptr addrspace(3) %181, align 4, !tbaa !16
  %183 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %182, float %150)
  %184 = getelementptr inbounds nuw i8, ptr addrspace(3) %174, i32 12
  %185 = load float, ptr addrspace(3) %184, align 4, !tbaa !16
  %186 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %185, float %153)
  %187 = getelementptr inbounds nuw i8, ptr addrspace(3) %173, i32 4
  %188 = load float, ptr addrspace(3) %187, align 4, !tbaa !16
  %189 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %176, float %156)
  %190 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %179, float %157)
  %191 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %182, float %158)
  %192 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %185, float %159)
  %193 = getelementptr inbounds nuw i8, ptr addrspace(3) %173, i32 8
  %194 = load float, ptr addrspace(3) %193, align 4, !tbaa !16
  %195 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %176, float %162)
  %196 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %179, float %163)
  %197 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %182, float %164)
  %198 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %185, float %165)
  %199 = getelementptr inbounds nuw i8, ptr addrspace(3) %173, i32 12
  %200 = load float, ptr addrspace(3) %199, align 4, !tbaa !16
  %201 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %176, float %168)
  %202 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %179, float %169)
  %203 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %182, float %170)
  %204 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %185, float %171)
  %205 = add nuw nsw i32 %139, 2
  %206 = icmp eq i32 %205, 16
  br i1 %206, label %207, label %122, !llvm.loop !23

207:                                              ; preds = %122
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %208 = add nuw nsw i32 %63, 16
  %209 = icmp slt i32 %208, %5
  br i1 %209, label %46, label %67

210:                                              ; preds = %67
  %211 = sdiv i32 %68, 3
  %212 = mul nsw i32 %211, %3
  %213 = add i32 %69, %212
  %214 = sext i32 %213 to i64
  %215 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %214
  store float %70, ptr addrspace(1) %215, align 4, !tbaa !16
  %216 = add nsw i32 %68, 1
  %217 = sdiv i32 %216, 3
  %218 = mul nsw i32 %217, %3
  %219 = add i32 %69, %218
  %220 = sext i32 %219 to i64
  %221 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %220
  store float %71, ptr addrspace(1) %221, align 4, !tbaa !16
  %222 = add nsw i32 %68, 2
  %223 = sdiv i32 %222, 3
  %224 = mul nsw i32 %223, %3
  %225 = add i32 %69, %224
  %226 = sext i32 %225 to i64
  %227 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %226
  store float %72, ptr addrspace(1) %227, align 4, !tbaa !16
  %228 = add nsw i32 %68, 3
  %229 = sdiv i32 %228, 3
  %230 = mul nsw i32 %229, %3
  %231 = add i32 %69, %230
  %232 = sext i32 %231 to i64
  %233 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %232
  store float %73, ptr addrspace(1) %233, align 4, !tbaa !16
  br label %234

234:                                              ; preds = %67, %210
  %235 = add i32 %69, 1
  %236 = icmp slt i32 %235, %3
  br i1 %236, label %237, label %261

237:                                              ; preds = %234
  %238 = sdiv i32 %68, 3
  %239 = mul nsw i32 %238, %3
  %240 = add i32 %235, %239
  %241 = sext i32 %240 to i64
  %242 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %241
  store float %74, ptr addrspace(1) %242, align 4, !tbaa !16
  %243 = add nsw i32 %68, 1
  %244 = sdiv i32 %243, 3
  %245 = mul nsw i32 %244, %3
  %246 = add i32 %235, %245
  %247 = sext i32 %246 to i64
  %248 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %247
  store float %75, ptr addrspace(1) %248, align 4, !tbaa !16
  %249 = add nsw i32 %68, 2
  %250 = sdiv i32 %249, 3
  %251 = mul nsw i32 %250, %3
  %252 = add i32 %235, %251
  %253 = sext i32 %252 to i64
  %254 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %253
  store float %76, ptr addrspace(1) %254, align 4, !tbaa !16
  %255 = add nsw i32 %68, 3
  %256 = sdiv i32 %255, 3
  %257 = mul nsw i32 %256, %3
  %258 = add i32 %235, %257
  %259 = sext i32 %258 to i64
  %260 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %259
  store float %77, ptr addrspace(1) %260, align 4, !tbaa !16
  br label %261

261:                                              ; preds = %234, %237
  %262 = add i32 %69, 2
  %263 = icmp slt i32 %262, %3
  br i1 %263, label %264, label %288

264:                                              ; preds = %261
  %265 = sdiv i32 %68, 3
  %266 = mul nsw i32 %265, %3
  %267 = add i32 %262, %266
  %268 = sext i32 %267 to i64
  %269 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %268
  store float %78, ptr addrspace(1) %269, align 4, !tbaa !16
  %270 = add nsw i32 %68, 1
  %271 = sdiv i32 %270, 3
  %272 = mul nsw i32 %271, %3
  %273 = add i32 %262, %272
  %274 = sext i32 %273 to i64
  %275 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %274
  store float %79, ptr addrspace(1) %275, align 4, !tbaa !16
  %276 = add nsw i32 %68, 2
  %277 = sdiv i32 %276, 3
  %278 = mul nsw i32 %277, %3
  %279 = add i32 %262, %278
  %280 = sext i32 %279 to i64
  %281 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %280
  store float %80, ptr addrspace(1) %281, align 4, !tbaa !16
  %282 = add nsw i32 %68, 3
  %283 = sdiv i32 %282, 3
  %284 = mul nsw i32 %283, %3
  %285 = add i32 %262, %284
  %286 = sext i32 %285 to i64
  %287 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %286
  store float %81, ptr addrspace(1) %287, align 4, !tbaa !16
  br label %288

288:                                              ; preds = %261, %264
  %289 = add i32 %69, 3
  %290 = icmp slt i32 %289, %3
  br i1 %290, label %291, label %315

291:                                              ; preds = %288
  %292 = sdiv i32 %68, 3
  %293 = mul nsw i32 %292, %3
  %294 = add i32 %289, %293
  %295 = sext i32 %294 to i64
  %296 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %295
  store float %82, ptr addrspace(1) %296, align 4, !tbaa !16
  %297 = add nsw i32 %68, 1
  %298 = sdiv i32 %297, 3
  %299 = mul nsw i32 %298, %3
  %300 = add i32 %289, %299
  %301 = sext i32 %300 to i64
  %302 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %301
  store float %83, ptr addrspace(1) %302, align 4, !tbaa !16
  %303 = add nsw i32 %68, 2
  %304 = sdiv i32 %303, 3
  %305 = mul nsw i32 %304, %3
  %306 = add i32 %289, %305
  %307 = sext i32 %306 to i64
  %308 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %307
  store float %84, ptr addrspace(1) %308, align 4, !tbaa !16
  %309 = add nsw i32 %68, 3
  %310 = sdiv i32 %309, 3
  %311 = mul nsw i32 %310, %3
  %312 = add i32 %289, %311
  %313 = sext i32 %312 to i64
  %314 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %313
  store float %85, ptr addrspace(1) %314, align 4, !tbaa !16
  br label %315

315:                                              ; preds = %288, %291
  ret void
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_product(ptr addrspace(1) noundef readonly align 4 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, ptr addrspace(1) noundef writeonly align 4 captures(none) %2, i32 noundef %3, i32 noundef %4, i32 noundef %5) local_unnamed_addr #3 !kernel_arg_addr_space !18 !kernel_arg_access_qual !19 !kernel_arg_type !20 !kernel_arg_base_type !20 !kernel_arg_type_qual !21 !reqd_work_group_size !22 {
  %7 = icmp sgt i32 %5, 0
  br i1 %7, label %17, label %8

8:                                                ; preds = %6
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %10 = shl i32 %9, 4
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add i32 %10, %11
  %13 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %14 = shl i32 %13, 4
  %15 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %16 = add i32 %14, %15
  br label %67

17:                                               ; preds = %6
  %18 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %19 = lshr i32 %18, 5
  %20 = and i32 %18, 31
  %21 = getelementptr inbounds nuw float, ptr addrspace(3) @product.left, i32 %20
  %22 = getelementptr inbounds nuw float, ptr addrspace(3) @product.right, i32 %20
  %23 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %24 = shl i32 %23, 4
  %25 = add i32 %24, %18
  %26 = icmp sge i32 %25, %3
  %27 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %28 = shl i32 %27, 4
  %29 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %30 = add i32 %28, %29
  %31 = icmp sge i32 %30, %4
  %32 = sext i32 %4 to i64
  %33 = sext i32 %30 to i64
  %34 = getelementptr float, ptr addrspace(1) %1, i64 %33
  %35 = shl nuw nsw i32 %18, 2
  %36 = and i32 %35, 60
  %37 = getelementptr inbounds nuw float, ptr addrspace(3) @product.left, i32 %36
  %38 = lshr i32 %18, 2
  %39 = and i32 %38, 252
  %40 = getelementptr inbounds nuw float, ptr addrspace(3) @product.right, i32 %39
  %41 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %21, i32 %19
  %42 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %22, i32 %19
  %43 = add nuw nsw i32 %19, 8
  %44 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %21, i32 %43
  %45 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %22, i32 %43
  br label %46

46:                                               ; preds = %17, %207
  %47 = phi nsz float [ 0.000000e+00, %17 ], [ %177, %207 ]
  %48 = phi nsz float [ 0.000000e+00, %17 ], [ %180, %207 ]
  %49 = phi nsz float [ 0.000000e+00, %17 ], [ %183, %207 ]
  %50 = phi nsz float [ 0.000000e+00, %17 ], [ %186, %207 ]
  %51 = phi nsz float [ 0.000000e+00, %17 ], [ %189, %207 ]
  %52 = phi nsz float [ 0.000000e+00, %17 ], [ %190, %207 ]
  %53 = phi nsz float [ 0.000000e+00, %17 ], [ %191, %207 ]
  %54 = phi nsz float [ 0.000000e+00, %17 ], [ %192, %207 ]
  %55 = phi nsz float [ 0.000000e+00, %17 ], [ %195, %207 ]
  %56 = phi nsz float [ 0.000000e+00, %17 ], [ %196, %207 ]
  %57 = phi nsz float [ 0.000000e+00, %17 ], [ %197, %207 ]
  %58 = phi nsz float [ 0.000000e+00, %17 ], [ %198, %207 ]
  %59 = phi nsz float [ 0.000000e+00, %17 ], [ %201, %207 ]
  %60 = phi nsz float [ 0.000000e+00, %17 ], [ %202, %207 ]
  %61 = phi nsz float [ 0.000000e+00, %17 ], [ %203, %207 ]
  %62 = phi nsz float [ 0.000000e+00, %17 ], [ %204, %207 ]
  %63 = phi i32 [ 0, %17 ], [ %208, %207 ]
  %64 = add nuw nsw i32 %19, %63
  %65 = icmp sge i32 %64, %5
  %66 = or i1 %65, %26
  br i1 %66, label %93, label %87

67:                                               ; preds = %207, %8
  %68 = phi i32 [ %16, %8 ], [ %30, %207 ]
  %69 = phi i32 [ %12, %8 ], [ %25, %207 ]
  %70 = phi nsz float [ 0.000000e+00, %8 ], [ %177, %207 ]
  %71 = phi nsz float [ 0.000000e+00, %8 ], [ %180, %207 ]
  %72 = phi nsz float [ 0.000000e+00, %8 ], [ %183, %207 ]
  %73 = phi nsz float [ 0.000000e+00, %8 ], [ %186, %207 ]
  %74 = phi nsz float [ 0.000000e+00, %8 ], [ %189, %207 ]
  %75 = phi nsz float [ 0.000000e+00, %8 ], [ %190, %207 ]
  %76 = phi nsz float [ 0.000000e+00, %8 ], [ %191, %207 ]
  %77 = phi nsz float [ 0.000000e+00, %8 ], [ %192, %207 ]
  %78 = phi nsz float [ 0.000000e+00, %8 ], [ %195, %207 ]
  %79 = phi nsz float [ 0.000000e+00, %8 ], [ %196, %207 ]
  %80 = phi nsz float [ 0.000000e+00, %8 ], [ %197, %207 ]
  %81 = phi nsz float [ 0.000000e+00, %8 ], [ %198, %207 ]
  %82 = phi nsz float [ 0.000000e+00, %8 ], [ %201, %207 ]
  %83 = phi nsz float [ 0.000000e+00, %8 ], [ %202, %207 ]
  %84 = phi nsz float [ 0.000000e+00, %8 ], [ %203, %207 ]
  %85 = phi nsz float [ 0.000000e+00, %8 ], [ %204, %207 ]
  %86 = icmp slt i32 %69, %3
  br i1 %86, label %210, label %234

87:                                               ; preds = %46
  %88 = mul nsw i32 %64, %3
  %89 = add nsw i32 %88, %25
  %90 = sext i32 %89 to i64
  %91 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %90
  %92 = load float, ptr addrspace(1) %91, align 4, !tbaa !16
  br label %93

93:                                               ; preds = %46, %87
  %94 = phi reassoc nnan ninf nsz arcp afn float [ %92, %87 ], [ 0.000000e+00, %46 ]
  store float %94, ptr addrspace(3) %41, align 4, !tbaa !16
  %95 = or i1 %65, %31
  br i1 %95, label %101, label %96

96:                                               ; preds = %93
  %97 = zext nneg i32 %64 to i64
  %98 = mul nsw i64 %97, %32
  %99 = getelementptr float, ptr addrspace(1) %34, i64 %98
  %100 = load float, ptr addrspace(1) %99, align 4, !tbaa !16
  br label %101

101:                                              ; preds = %93, %96
  %102 = phi reassoc nnan ninf nsz arcp afn float [ %100, %96 ], [ 0.000000e+00, %93 ]
  store float %102, ptr addrspace(3) %42, align 4, !tbaa !16
  %103 = add nuw nsw i32 %43, %63
  %104 = icmp sge i32 %103, %5
  %105 = or i1 %104, %26
  br i1 %105, label %112, label %106

106:                                              ; preds = %101
  %107 = mul nsw i32 %103, %3
  %108 = add nsw i32 %107, %25
  %109 = sext i32 %108 to i64
  %110 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %109
  %111 = load float, ptr addrspace(1) %110, align 4, !tbaa !16
  br label %112

112:                                              ; preds = %106, %101
  %113 = phi reassoc nnan ninf nsz arcp afn float [ %111, %106 ], [ 0.000000e+00, %101 ]
  store float %113, ptr addrspace(3) %44, align 4, !tbaa !16
  %114 = or i1 %104, %31
  br i1 %114, label %120, label %115

115:                                              ; preds = %112
  %116 = zext nneg i32 %103 to i64
  %117 = mul nsw i64 %116, %32
  %118 = getelementptr float, ptr addrspace(1) %34, i64 %117
  %119 = load float, ptr addrspace(1) %118, align 4, !tbaa !16
  br label %120

120:                                              ; preds = %115, %112
  %121 = phi reassoc nnan ninf nsz arcp afn float [ %119, %115 ], [ 0.000000e+00, %112 ]
  store float %121, ptr addrspace(3) %45, align 4, !tbaa !16
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %122

122:                                              ; preds = %122, %120
  %123 = phi nsz float [ %47, %120 ], [ %177, %122 ]
  %124 = phi nsz float [ %48, %120 ], [ %180, %122 ]
  %125 = phi nsz float [ %49, %120 ], [ %183, %122 ]
  %126 = phi nsz float [ %50, %120 ], [ %186, %122 ]
  %127 = phi nsz float [ %51, %120 ], [ %189, %122 ]
  %128 = phi nsz float [ %52, %120 ], [ %190, %122 ]
  %129 = phi nsz float [ %53, %120 ], [ %191, %122 ]
  %130 = phi nsz float [ %54, %120 ], [ %192, %122 ]
  %131 = phi nsz float [ %55, %120 ], [ %195, %122 ]
  %132 = phi nsz float [ %56, %120 ], [ %196, %122 ]
  %133 = phi nsz float [ %57, %120 ], [ %197, %122 ]
  %134 = phi nsz float [ %58, %120 ], [ %198, %122 ]
  %135 = phi nsz float [ %59, %120 ], [ %201, %122 ]
  %136 = phi nsz float [ %60, %120 ], [ %202, %122 ]
  %137 = phi nsz float [ %61, %120 ], [ %203, %122 ]
  %138 = phi nsz float [ %62, %120 ], [ %204, %122 ]
  %139 = phi i32 [ 0, %120 ], [ %205, %122 ]
  %140 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %37, i32 %139
  %141 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %40, i32 %139
  %142 = load float, ptr addrspace(3) %140, align 4, !tbaa !16
  %143 = load float, ptr addrspace(3) %141, align 4, !tbaa !16
  %144 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %143, float %123)
  %145 = getelementptr inbounds nuw i8, ptr addrspace(3) %141, i32 4
  %146 = load float, ptr addrspace(3) %145, align 4, !tbaa !16
  %147 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %146, float %124)
  %148 = getelementptr inbounds nuw i8, ptr addrspace(3) %141, i32 8
  %149 = load float, ptr addrspace(3) %148, align 4, !tbaa !16
  %150 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %149, float %125)
  %151 = getelementptr inbounds nuw i8, ptr addrspace(3) %141, i32 12
  %152 = load float, ptr addrspace(3) %151, align 4, !tbaa !16
  %153 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %142, float %152, float %126)
  %154 = getelementptr inbounds nuw i8, ptr addrspace(3) %140, i32 4
  %155 = load float, ptr addrspace(3) %154, align 4, !tbaa !16
  %156 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %143, float %127)
  %157 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %146, float %128)
  %158 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %149, float %129)
  %159 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %155, float %152, float %130)
  %160 = getelementptr inbounds nuw i8, ptr addrspace(3) %140, i32 8
  %161 = load float, ptr addrspace(3) %160, align 4, !tbaa !16
  %162 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %143, float %131)
  %163 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %146, float %132)
  %164 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %149, float %133)
  %165 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %161, float %152, float %134)
  %166 = getelementptr inbounds nuw i8, ptr addrspace(3) %140, i32 12
  %167 = load float, ptr addrspace(3) %166, align 4, !tbaa !16
  %168 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %143, float %135)
  %169 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %146, float %136)
  %170 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %149, float %137)
  %171 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %167, float %152, float %138)
  %172 = or disjoint i32 %139, 1
  %173 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %37, i32 %172
  %174 = getelementptr inbounds nuw [65 x float], ptr addrspace(3) %40, i32 %172
  %175 = load float, ptr addrspace(3) %173, align 4, !tbaa !16
  %176 = load float, ptr addrspace(3) %174, align 4, !tbaa !16
  %177 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %176, float %144)
  %178 = getelementptr inbounds nuw i8, ptr addrspace(3) %174, i32 4
  %179 = load float, ptr addrspace(3) %178, align 4, !tbaa !16
  %180 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %179, float %147)
  %181 = getelementptr inbounds nuw i8, ptr addrspace(3) %174, i32 8
  %182 = load float, ptr addrspace(3) %181, align 4, !tbaa !16
  %183 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %182, float %150)
  %184 = getelementptr inbounds nuw i8, ptr addrspace(3) %174, i32 12
  %185 = load float, ptr addrspace(3) %184, align 4, !tbaa !16
  %186 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %175, float %185, float %153)
  %187 = getelementptr inbounds nuw i8, ptr addrspace(3) %173, i32 4
  %188 = load float, ptr addrspace(3) %187, align 4, !tbaa !16
  %189 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %176, float %156)
  %190 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %179, float %157)
  %191 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %182, float %158)
  %192 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %188, float %185, float %159)
  %193 = getelementptr inbounds nuw i8, ptr addrspace(3) %173, i32 8
  %194 = load float, ptr addrspace(3) %193, align 4, !tbaa !16
  %195 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %176, float %162)
  %196 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %179, float %163)
  %197 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %182, float %164)
  %198 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %194, float %185, float %165)
  %199 = getelementptr inbounds nuw i8, ptr addrspace(3) %173, i32 12
  %200 = load float, ptr addrspace(3) %199, align 4, !tbaa !16
  %201 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %176, float %168)
  %202 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %179, float %169)
  %203 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %182, float %170)
  %204 = tail call reassoc nnan ninf nsz arcp afn float @llvm.fmuladd.f32(float %200, float %185, float %171)
  %205 = add nuw nsw i32 %139, 2
  %206 = icmp eq i32 %205, 16
  br i1 %206, label %207, label %122, !llvm.loop !25

207:                                              ; preds = %122
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %208 = add nuw nsw i32 %63, 16
  %209 = icmp slt i32 %208, %5
  br i1 %209, label %46, label %67

210:                                              ; preds = %67
  %211 = sdiv i32 %68, 3
  %212 = mul nsw i32 %211, %3
  %213 = add i32 %69, %212
  %214 = sext i32 %213 to i64
  %215 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %214
  store float %70, ptr addrspace(1) %215, align 4, !tbaa !16
  %216 = add nsw i32 %68, 1
  %217 = sdiv i32 %216, 3
  %218 = mul nsw i32 %217, %3
  %219 = add i32 %69, %218
  %220 = sext i32 %219 to i64
  %221 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %220
  store float %71, ptr addrspace(1) %221, align 4, !tbaa !16
  %222 = add nsw i32 %68, 2
  %223 = sdiv i32 %222, 3
  %224 = mul nsw i32 %223, %3
  %225 = add i32 %69, %224
  %226 = sext i32 %225 to i64
  %227 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %226
  store float %72, ptr addrspace(1) %227, align 4, !tbaa !16
  %228 = add nsw i32 %68, 3
  %229 = sdiv i32 %228, 3
  %230 = mul nsw i32 %229, %3
  %231 = add i32 %69, %230
  %232 = sext i32 %231 to i64
  %233 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %232
  store float %73, ptr addrspace(1) %233, align 4, !tbaa !16
  br label %234

234:                                              ; preds = %67, %210
  %235 = add i32 %69, 1
  %236 = icmp slt i32 %235, %3
  br i1 %236, label %237, label %261

237:                                              ; preds = %234
  %238 = sdiv i32 %68, 3
  %239 = mul nsw i32 %238, %3
  %240 = add i32 %235, %239
  %241 = sext i32 %240 to i64
  %242 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %241
  store float %74, ptr addrspace(1) %242, align 4, !tbaa !16
  %243 = add nsw i32 %68, 1
  %244 = sdiv i32 %243, 3
  %245 = mul nsw i32 %244, %3
  %246 = add i32 %235, %245
  %247 = sext i32 %246 to i64
  %248 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %247
  store float %75, ptr addrspace(1) %248, align 4, !tbaa !16
  %249 = add nsw i32 %68, 2
  %250 = sdiv i32 %249, 3
  %251 = mul nsw i32 %250, %3
  %252 = add i32 %235, %251
  %253 = sext i32 %252 to i64
  %254 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %253
  store float %76, ptr addrspace(1) %254, align 4, !tbaa !16
  %255 = add nsw i32 %68, 3
  %256 = sdiv i32 %255, 3
  %257 = mul nsw i32 %256, %3
  %258 = add i32 %235, %257
  %259 = sext i32 %258 to i64
  %260 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %259
  store float %77, ptr addrspace(1) %260, align 4, !tbaa !16
  br label %261

261:                                              ; preds = %234, %237
  %262 = add i32 %69, 2
  %263 = icmp slt i32 %262, %3
  br i1 %263, label %264, label %288

264:                                              ; preds = %261
  %265 = sdiv i32 %68, 3
  %266 = mul nsw i32 %265, %3
  %267 = add i32 %262, %266
  %268 = sext i32 %267 to i64
  %269 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %268
  store float %78, ptr addrspace(1) %269, align 4, !tbaa !16
  %270 = add nsw i32 %68, 1
  %271 = sdiv i32 %270, 3
  %272 = mul nsw i32 %271, %3
  %273 = add i32 %262, %272
  %274 = sext i32 %273 to i64
  %275 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %274
  store float %79, ptr addrspace(1) %275, align 4, !tbaa !16
  %276 = add nsw i32 %68, 2
  %277 = sdiv i32 %276, 3
  %278 = mul nsw i32 %277, %3
  %279 = add i32 %262, %278
  %280 = sext i32 %279 to i64
  %281 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %280
  store float %80, ptr addrspace(1) %281, align 4, !tbaa !16
  %282 = add nsw i32 %68, 3
  %283 = sdiv i32 %282, 3
  %284 = mul nsw i32 %283, %3
  %285 = add i32 %262, %284
  %286 = sext i32 %285 to i64
  %287 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %286
  store float %81, ptr addrspace(1) %287, align 4, !tbaa !16
  br label %288

288:                                              ; preds = %261, %264
  %289 = add i32 %69, 3
  %290 = icmp slt i32 %289, %3
  br i1 %290, label %291, label %315

291:                                              ; preds = %288
  %292 = sdiv i32 %68, 3
  %293 = mul nsw i32 %292, %3
  %294 = add i32 %289, %293
  %295 = sext i32 %294 to i64
  %296 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %295
  store float %82, ptr addrspace(1) %296, align 4, !tbaa !16
  %297 = add nsw i32 %68, 1
  %298 = sdiv i32 %297, 3
  %299 = mul nsw i32 %298, %3
  %300 = add i32 %289, %299
  %301 = sext i32 %300 to i64
  %302 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %301
  store float %83, ptr addrspace(1) %302, align 4, !tbaa !16
  %303 = add nsw i32 %68, 2
  %304 = sdiv i32 %303, 3
  %305 = mul nsw i32 %304, %3
  %306 = add i32 %289, %305
  %307 = sext i32 %306 to i64
  %308 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %307
  store float %84, ptr addrspace(1) %308, align 4, !tbaa !16
  %309 = add nsw i32 %68, 3
  %310 = sdiv i32 %309, 3
  %311 = mul nsw i32 %310, %3
  %312 = add i32 %289, %311
  %313 = sext i32 %312 to i64
  %314 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %313
  store float %85, ptr addrspace(1) %314, align 4, !tbaa !16
  br label %315

315:                                              ; preds = %288, %291
  ret void
}

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @search(ptr addrspace(1) noundef readonly align 1 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, ptr addrspace(1) noundef align 4 captures(none) %2, i64 noundef %3) local_unnamed_addr #4 !kernel_arg_addr_space !26 !kernel_arg_access_qual !27 !kernel_arg_type !28 !kernel_arg_base_type !28 !kernel_arg_type_qual !29 !reqd_work_group_size !22 {
  %5 = alloca [16 x i32], align 4, addrspace(5)
  %6 = alloca i64, align 8, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %5) #12
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %6) #12
  store i64 %3, ptr addrspace(5) %6, align 8, !tbaa !30
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = shl i32 %7, 9
  %10 = shl nuw nsw i32 %8, 5
  %11 = add i32 %9, %10
  %12 = sext i32 %11 to i64
  %13 = getelementptr inbounds i8, ptr addrspace(1) %0, i64 %12
  %14 = load i16, ptr addrspace(1) %13, align 1
  %15 = zext i16 %14 to i32
  store i32 %15, ptr addrspace(5) %5, align 4, !tbaa !4
  %16 = sext i32 %11 to i64
  %17 = getelementptr i8, ptr addrspace(1) %0, i64 %16
  %18 = getelementptr i8, ptr addrspace(1) %17, i64 2
  %19 = load i16, ptr addrspace(1) %18, align 1
  %20 = zext i16 %19 to i32
  %21 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 4
  store i32 %20, ptr addrspace(5) %21, align 4, !tbaa !4
  %22 = sext i32 %11 to i64
  %23 = getelementptr i8, ptr addrspace(1) %0, i64 %22
  %24 = getelementptr i8, ptr addrspace(1) %23, i64 4
  %25 = load i16, ptr addrspace(1) %24, align 1
  %26 = zext i16 %25 to i32
  %27 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 8
  store i32 %26, ptr addrspace(5) %27, align 4, !tbaa !4
  %28 = sext i32 %11 to i64
  %29 = getelementptr i8, ptr addrspace(1) %0, i64 %28
  %30 = getelementptr i8, ptr addrspace(1) %29, i64 6
  %31 = load i16, ptr addrspace(1) %30, align 1
  %32 = zext i16 %31 to i32
  %33 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 12
  store i32 %32, ptr addrspace(5) %33, align 4, !tbaa !4
  %34 = sext i32 %11 to i64
  %35 = getelementptr i8, ptr addrspace(1) %0, i64 %34
  %36 = getelementptr i8, ptr addrspace(1) %35, i64 8
  %37 = load i16, ptr addrspace(1) %36, align 1
  %38 = zext i16 %37 to i32
  %39 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 16
  store i32 %38, ptr addrspace(5) %39, align 4, !tbaa !4
  %40 = sext i32 %11 to i64
  %41 = getelementptr i8, ptr addrspace(1) %0, i64 %40
  %42 = getelementptr i8, ptr addrspace(1) %41, i64 10
  %43 = load i16, ptr addrspace(1) %42, align 1
  %44 = zext i16 %43 to i32
  %45 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 20
  store i32 %44, ptr addrspace(5) %45, align 4, !tbaa !4
  %46 = sext i32 %11 to i64
  %47 = getelementptr i8, ptr addrspace(1) %0, i64 %46
  %48 = getelementptr i8, ptr addrspace(1) %47, i64 12
  %49 = load i16, ptr addrspace(1) %48, align 1
  %50 = zext i16 %49 to i32
  %51 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 24
  store i32 %50, ptr addrspace(5) %51, align 4, !tbaa !4
  %52 = sext i32 %11 to i64
  %53 = getelementptr i8, ptr addrspace(1) %0, i64 %52
  %54 = getelementptr i8, ptr addrspace(1) %53, i64 14
  %55 = load i16, ptr addrspace(1) %54, align 1
  %56 = zext i16 %55 to i32
  %57 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 28
  store i32 %56, ptr addrspace(5) %57, align 4, !tbaa !4
  %58 = sext i32 %11 to i64
  %59 = getelementptr i8, ptr addrspace(1) %0, i64 %58
  %60 = getelementptr i8, ptr addrspace(1) %59, i64 16
  %61 = load i16, ptr addrspace(1) %60, align 1
  %62 = zext i16 %61 to i32
  %63 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 32
  store i32 %62, ptr addrspace(5) %63, align 4, !tbaa !4
  %64 = sext i32 %11 to i64
  %65 = getelementptr i8, ptr addrspace(1) %0, i64 %64
  %66 = getelementptr i8, ptr addrspace(1) %65, i64 18
  %67 = load i16, ptr addrspace(1) %66, align 1
  %68 = zext i16 %67 to i32
  %69 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 36
  store i32 %68, ptr addrspace(5) %69, align 4, !tbaa !4
  %70 = sext i32 %11 to i64
  %71 = getelementptr i8, ptr addrspace(1) %0, i64 %70
  %72 = getelementptr i8, ptr addrspace(1) %71, i64 20
  %73 = load i16, ptr addrspace(1) %72, align 1
  %74 = zext i16 %73 to i32
  %75 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 40
  store i32 %74, ptr addrspace(5) %75, align 4, !tbaa !4
  %76 = sext i32 %11 to i64
  %77 = getelementptr i8, ptr addrspace(1) %0, i64 %76
  %78 = getelementptr i8, ptr addrspace(1) %77, i64 22
  %79 = load i16, ptr addrspace(1) %78, align 1
  %80 = zext i16 %79 to i32
  %81 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 44
  store i32 %80, ptr addrspace(5) %81, align 4, !tbaa !4
  %82 = sext i32 %11 to i64
  %83 = getelementptr i8, ptr addrspace(1) %0, i64 %82
  %84 = getelementptr i8, ptr addrspace(1) %83, i64 24
  %85 = load i16, ptr addrspace(1) %84, align 1
  %86 = zext i16 %85 to i32
  %87 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 48
  store i32 %86, ptr addrspace(5) %87, align 4, !tbaa !4
  %88 = sext i32 %11 to i64
  %89 = getelementptr i8, ptr addrspace(1) %0, i64 %88
  %90 = getelementptr i8, ptr addrspace(1) %89, i64 26
  %91 = load i16, ptr addrspace(1) %90, align 1
  %92 = zext i16 %91 to i32
  %93 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 52
  store i32 %92, ptr addrspace(5) %93, align 4, !tbaa !4
  %94 = sext i32 %11 to i64
  %95 = getelementptr i8, ptr addrspace(1) %0, i64 %94
  %96 = getelementptr i8, ptr addrspace(1) %95, i64 28
  %97 = load i16, ptr addrspace(1) %96, align 1
  %98 = zext i16 %97 to i32
  %99 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 56
  store i32 %98, ptr addrspace(5) %99, align 4, !tbaa !4
  %100 = sext i32 %11 to i64
  %101 = getelementptr i8, ptr addrspace(1) %0, i64 %100
  %102 = getelementptr i8, ptr addrspace(1) %101, i64 30
  %103 = load i16, ptr addrspace(1) %102, align 1
  %104 = zext i16 %103 to i32
  %105 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 60
  store i32 %104, ptr addrspace(5) %105, align 4, !tbaa !4
  %106 = load i32, ptr addrspace(1) %1, align 4, !tbaa !4, !amdgpu.noclobber !14
  %107 = icmp eq i32 %106, 0
  br i1 %107, label %121, label %108

108:                                              ; preds = %4
  %109 = addrspacecast ptr addrspace(5) %6 to ptr
  br label %110

110:                                              ; preds = %108, %125
  %111 = phi i32 [ 0, %108 ], [ %126, %125 ]
  %112 = load i32, ptr addrspace(5) %5, align 4, !tbaa !4
  %113 = load i32, ptr addrspace(5) %21, align 4, !tbaa !4
  %114 = and i32 %113, 1023
  %115 = zext nneg i32 %114 to i64
  %116 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %115
  %117 = load i32, ptr addrspace(1) %116, align 4, !tbaa !4, !amdgpu.noclobber !14
  %118 = icmp eq i32 %112, %117
  br i1 %118, label %119, label %125

119:                                              ; preds = %110, %125
  %120 = load i32, ptr addrspace(5) %27, align 4, !tbaa !4
  br label %121

121:                                              ; preds = %119, %4
  %122 = phi i32 [ %120, %119 ], [ %26, %4 ]
  %123 = getelementptr inbounds nuw i32, ptr addrspace(3) @search.counts, i32 %8
  store i32 %122, ptr addrspace(3) %123, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %124 = icmp eq i32 %8, 0
  br i1 %124, label %135, label %128

125:                                              ; preds = %110
  call fastcc void @mix(ptr addrspace(5) noundef %5, ptr noundef %109, i32 noundef %111) #12
  %126 = add nuw i32 %111, 1
  %127 = icmp eq i32 %126, %106
  br i1 %127, label %119, label %110

128:                                              ; preds = %121
  %129 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %130 = getelementptr i8, ptr addrspace(3) %129, i32 -4
  %131 = load <2 x i32>, ptr addrspace(3) %130, align 4, !tbaa !4
  %132 = extractelement <2 x i32> %131, i64 0
  %133 = extractelement <2 x i32> %131, i64 1
  %134 = add i32 %133, %132
  store i32 %134, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %135

135:                                              ; preds = %128, %121
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %136 = icmp samesign ult i32 %8, 2
  br i1 %136, label %143, label %137

137:                                              ; preds = %135
  %138 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %139 = getelementptr i8, ptr addrspace(3) %138, i32 -8
  %140 = load i32, ptr addrspace(3) %139, align 4, !tbaa !4
  %141 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %142 = add i32 %141, %140
  store i32 %142, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %143

143:                                              ; preds = %137, %135
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %144 = icmp samesign ult i32 %8, 4
  br i1 %144, label %151, label %145

145:                                              ; preds = %143
  %146 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %147 = getelementptr i8, ptr addrspace(3) %146, i32 -16
  %148 = load i32, ptr addrspace(3) %147, align 4, !tbaa !4
  %149 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %150 = add i32 %149, %148
  store i32 %150, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %151

151:                                              ; preds = %145, %143
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %152 = icmp samesign ult i32 %8, 8
  br i1 %152, label %159, label %153

153:                                              ; preds = %151
  %154 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %155 = getelementptr i8, ptr addrspace(3) %154, i32 -32
  %156 = load i32, ptr addrspace(3) %155, align 4, !tbaa !4
  %157 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %158 = add i32 %157, %156
  store i32 %158, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %159

159:                                              ; preds = %153, %151
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %160 = icmp samesign ult i32 %8, 16
  br i1 %160, label %167, label %161

161:                                              ; preds = %159
  %162 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %163 = getelementptr i8, ptr addrspace(3) %162, i32 -64
  %164 = load i32, ptr addrspace(3) %163, align 4, !tbaa !4
  %165 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %166 = add i32 %165, %164
  store i32 %166, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %167

167:                                              ; preds = %161, %159
  %168 = load i64, ptr addrspace(5) %6, align 8, !tbaa !30
  %169 = icmp ult i64 %168, %3
  br i1 %169, label %170, label %173

170:                                              ; preds = %167
  %171 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %172 = atomicrmw add ptr addrspace(1) %2, i32 %171 syncscope("agent-one-as") monotonic, align 4, !amdgpu.no.fine.grained.memory !14, !amdgpu.no.remote.memory !14
  br label %173

173:                                              ; preds = %167, %170
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %6) #12
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %5) #12
  ret void
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_search(ptr addrspace(1) noundef readonly align 1 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, ptr addrspace(1) noundef align 4 captures(none) %2, i64 noundef %3) local_unnamed_addr #5 !kernel_arg_addr_space !26 !kernel_arg_access_qual !27 !kernel_arg_type !28 !kernel_arg_base_type !28 !kernel_arg_type_qual !29 !reqd_work_group_size !22 {
  %5 = alloca [16 x i32], align 4, addrspace(5)
  %6 = alloca i64, align 8, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %5) #12
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %6) #12
  store i64 %3, ptr addrspace(5) %6, align 8, !tbaa !30
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = shl i32 %7, 9
  %10 = shl nuw nsw i32 %8, 5
  %11 = add i32 %9, %10
  %12 = sext i32 %11 to i64
  %13 = getelementptr inbounds i8, ptr addrspace(1) %0, i64 %12
  %14 = load i16, ptr addrspace(1) %13, align 1
  %15 = zext i16 %14 to i32
  store i32 %15, ptr addrspace(5) %5, align 4, !tbaa !4
  %16 = sext i32 %11 to i64
  %17 = getelementptr i8, ptr addrspace(1) %0, i64 %16
  %18 = getelementptr i8, ptr addrspace(1) %17, i64 2
  %19 = load i16, ptr addrspace(1) %18, align 1
  %20 = zext i16 %19 to i32
  %21 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 4
  store i32 %20, ptr addrspace(5) %21, align 4, !tbaa !4
  %22 = sext i32 %11 to i64
  %23 = getelementptr i8, ptr addrspace(1) %0, i64 %22
  %24 = getelementptr i8, ptr addrspace(1) %23, i64 4
  %25 = load i16, ptr addrspace(1) %24, align 1
  %26 = zext i16 %25 to i32
  %27 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 8
  store i32 %26, ptr addrspace(5) %27, align 4, !tbaa !4
  %28 = sext i32 %11 to i64
  %29 = getelementptr i8, ptr addrspace(1) %0, i64 %28
  %30 = getelementptr i8, ptr addrspace(1) %29, i64 6
  %31 = load i16, ptr addrspace(1) %30, align 1
  %32 = zext i16 %31 to i32
  %33 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 12
  store i32 %32, ptr addrspace(5) %33, align 4, !tbaa !4
  %34 = sext i32 %11 to i64
  %35 = getelementptr i8, ptr addrspace(1) %0, i64 %34
  %36 = getelementptr i8, ptr addrspace(1) %35, i64 8
  %37 = load i16, ptr addrspace(1) %36, align 1
  %38 = zext i16 %37 to i32
  %39 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 16
  store i32 %38, ptr addrspace(5) %39, align 4, !tbaa !4
  %40 = sext i32 %11 to i64
  %41 = getelementptr i8, ptr addrspace(1) %0, i64 %40
  %42 = getelementptr i8, ptr addrspace(1) %41, i64 10
  %43 = load i16, ptr addrspace(1) %42, align 1
  %44 = zext i16 %43 to i32
  %45 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 20
  store i32 %44, ptr addrspace(5) %45, align 4, !tbaa !4
  %46 = sext i32 %11 to i64
  %47 = getelementptr i8, ptr addrspace(1) %0, i64 %46
  %48 = getelementptr i8, ptr addrspace(1) %47, i64 12
  %49 = load i16, ptr addrspace(1) %48, align 1
  %50 = zext i16 %49 to i32
  %51 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 24
  store i32 %50, ptr addrspace(5) %51, align 4, !tbaa !4
  %52 = sext i32 %11 to i64
  %53 = getelementptr i8, ptr addrspace(1) %0, i64 %52
  %54 = getelementptr i8, ptr addrspace(1) %53, i64 14
  %55 = load i16, ptr addrspace(1) %54, align 1
  %56 = zext i16 %55 to i32
  %57 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 28
  store i32 %56, ptr addrspace(5) %57, align 4, !tbaa !4
  %58 = sext i32 %11 to i64
  %59 = getelementptr i8, ptr addrspace(1) %0, i64 %58
  %60 = getelementptr i8, ptr addrspace(1) %59, i64 16
  %61 = load i16, ptr addrspace(1) %60, align 1
  %62 = zext i16 %61 to i32
  %63 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 32
  store i32 %62, ptr addrspace(5) %63, align 4, !tbaa !4
  %64 = sext i32 %11 to i64
  %65 = getelementptr i8, ptr addrspace(1) %0, i64 %64
  %66 = getelementptr i8, ptr addrspace(1) %65, i64 18
  %67 = load i16, ptr addrspace(1) %66, align 1
  %68 = zext i16 %67 to i32
  %69 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 36
  store i32 %68, ptr addrspace(5) %69, align 4, !tbaa !4
  %70 = sext i32 %11 to i64
  %71 = getelementptr i8, ptr addrspace(1) %0, i64 %70
  %72 = getelementptr i8, ptr addrspace(1) %71, i64 20
  %73 = load i16, ptr addrspace(1) %72, align 1
  %74 = zext i16 %73 to i32
  %75 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 40
  store i32 %74, ptr addrspace(5) %75, align 4, !tbaa !4
  %76 = sext i32 %11 to i64
  %77 = getelementptr i8, ptr addrspace(1) %0, i64 %76
  %78 = getelementptr i8, ptr addrspace(1) %77, i64 22
  %79 = load i16, ptr addrspace(1) %78, align 1
  %80 = zext i16 %79 to i32
  %81 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 44
  store i32 %80, ptr addrspace(5) %81, align 4, !tbaa !4
  %82 = sext i32 %11 to i64
  %83 = getelementptr i8, ptr addrspace(1) %0, i64 %82
  %84 = getelementptr i8, ptr addrspace(1) %83, i64 24
  %85 = load i16, ptr addrspace(1) %84, align 1
  %86 = zext i16 %85 to i32
  %87 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 48
  store i32 %86, ptr addrspace(5) %87, align 4, !tbaa !4
  %88 = sext i32 %11 to i64
  %89 = getelementptr i8, ptr addrspace(1) %0, i64 %88
  %90 = getelementptr i8, ptr addrspace(1) %89, i64 26
  %91 = load i16, ptr addrspace(1) %90, align 1
  %92 = zext i16 %91 to i32
  %93 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 52
  store i32 %92, ptr addrspace(5) %93, align 4, !tbaa !4
  %94 = sext i32 %11 to i64
  %95 = getelementptr i8, ptr addrspace(1) %0, i64 %94
  %96 = getelementptr i8, ptr addrspace(1) %95, i64 28
  %97 = load i16, ptr addrspace(1) %96, align 1
  %98 = zext i16 %97 to i32
  %99 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 56
  store i32 %98, ptr addrspace(5) %99, align 4, !tbaa !4
  %100 = sext i32 %11 to i64
  %101 = getelementptr i8, ptr addrspace(1) %0, i64 %100
  %102 = getelementptr i8, ptr addrspace(1) %101, i64 30
  %103 = load i16, ptr addrspace(1) %102, align 1
  %104 = zext i16 %103 to i32
  %105 = getelementptr inbounds nuw i8, ptr addrspace(5) %5, i32 60
  store i32 %104, ptr addrspace(5) %105, align 4, !tbaa !4
  %106 = load i32, ptr addrspace(1) %1, align 4, !tbaa !4
  %107 = icmp eq i32 %106, 0
  br i1 %107, label %121, label %108

108:                                              ; preds = %4
  %109 = addrspacecast ptr addrspace(5) %6 to ptr
  br label %110

110:                                              ; preds = %108, %125
  %111 = phi i32 [ 0, %108 ], [ %126, %125 ]
  %112 = load i32, ptr addrspace(5) %5, align 4, !tbaa !4
  %113 = load i32, ptr addrspace(5) %21, align 4, !tbaa !4
  %114 = and i32 %113, 1023
  %115 = zext nneg i32 %114 to i64
  %116 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %115
  %117 = load i32, ptr addrspace(1) %116, align 4, !tbaa !4
  %118 = icmp eq i32 %112, %117
  br i1 %118, label %119, label %125

119:                                              ; preds = %125, %110
  %120 = load i32, ptr addrspace(5) %27, align 4, !tbaa !4
  br label %121

121:                                              ; preds = %119, %4
  %122 = phi i32 [ %120, %119 ], [ %26, %4 ]
  %123 = getelementptr inbounds nuw i32, ptr addrspace(3) @search.counts, i32 %8
  store i32 %122, ptr addrspace(3) %123, align 4, !tbaa !4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %124 = icmp eq i32 %8, 0
  br i1 %124, label %135, label %128

125:                                              ; preds = %110
  call fastcc void @mix(ptr addrspace(5) noundef %5, ptr noundef %109, i32 noundef %111) #12
  %126 = add nuw i32 %111, 1
  %127 = icmp eq i32 %126, %106
  br i1 %127, label %119, label %110

128:                                              ; preds = %121
  %129 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %130 = getelementptr i8, ptr addrspace(3) %129, i32 -4
  %131 = load <2 x i32>, ptr addrspace(3) %130, align 4, !tbaa !4
  %132 = extractelement <2 x i32> %131, i64 0
  %133 = extractelement <2 x i32> %131, i64 1
  %134 = add i32 %133, %132
  store i32 %134, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %135

135:                                              ; preds = %121, %128
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %136 = icmp samesign ult i32 %8, 2
  br i1 %136, label %143, label %137

137:                                              ; preds = %135
  %138 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %139 = getelementptr i8, ptr addrspace(3) %138, i32 -8
  %140 = load i32, ptr addrspace(3) %139, align 4, !tbaa !4
  %141 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %142 = add i32 %141, %140
  store i32 %142, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %143

143:                                              ; preds = %137, %135
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %144 = icmp samesign ult i32 %8, 4
  br i1 %144, label %151, label %145

145:                                              ; preds = %143
  %146 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %147 = getelementptr i8, ptr addrspace(3) %146, i32 -16
  %148 = load i32, ptr addrspace(3) %147, align 4, !tbaa !4
  %149 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %150 = add i32 %149, %148
  store i32 %150, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %151

151:                                              ; preds = %145, %143
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %152 = icmp samesign ult i32 %8, 8
  br i1 %152, label %159, label %153

153:                                              ; preds = %151
  %154 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %155 = getelementptr i8, ptr addrspace(3) %154, i32 -32
  %156 = load i32, ptr addrspace(3) %155, align 4, !tbaa !4
  %157 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %158 = add i32 %157, %156
  store i32 %158, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %159

159:                                              ; preds = %153, %151
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %160 = icmp samesign ult i32 %8, 16
  br i1 %160, label %167, label %161

161:                                              ; preds = %159
  %162 = getelementptr i32, ptr addrspace(3) @search.counts, i32 %8
  %163 = getelementptr i8, ptr addrspace(3) %162, i32 -64
  %164 = load i32, ptr addrspace(3) %163, align 4, !tbaa !4
  %165 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %166 = add i32 %165, %164
  store i32 %166, ptr addrspace(3) %123, align 4, !tbaa !4
  br label %167

167:                                              ; preds = %161, %159
  %168 = load i64, ptr addrspace(5) %6, align 8, !tbaa !30
  %169 = icmp ult i64 %168, %3
  br i1 %169, label %170, label %173

170:                                              ; preds = %167
  %171 = load i32, ptr addrspace(3) %123, align 4, !tbaa !4
  %172 = atomicrmw add ptr addrspace(1) %2, i32 %171 syncscope("agent-one-as") monotonic, align 4, !amdgpu.no.fine.grained.memory !14, !amdgpu.no.remote.memory !14
  br label %173

173:                                              ; preds = %170, %167
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %6) #12
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %5) #12
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p5(ptr addrspace(5) captures(none)) #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p5(ptr addrspace(5) captures(none)) #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.maxnum.v4f32(<4 x float>, <4 x float>) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.rsq.f32(float) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.minnum.v4f32(<4 x float>, <4 x float>) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.log.f32(float) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.exp2.f32(float) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.floor.f32(float) #8

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #9

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite)
define internal fastcc void @mix(ptr addrspace(5) noundef captures(none) %0, ptr noundef captures(none) %1, i32 noundef %2) unnamed_addr #10 {
  %4 = load i32, ptr addrspace(5) %0, align 4, !tbaa !4
  %5 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 4
  %6 = load i32, ptr addrspace(5) %5, align 4, !tbaa !4
  %7 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 8
  %8 = load i32, ptr addrspace(5) %7, align 4, !tbaa !4
  %9 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 12
  %10 = load i32, ptr addrspace(5) %9, align 4, !tbaa !4
  %11 = and i32 %8, %6
  %12 = xor i32 %6, -1
  %13 = and i32 %10, %12
  %14 = or i32 %13, %11
  %15 = add i32 %4, %14
  %16 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 16
  %17 = load i32, ptr addrspace(5) %16, align 4, !tbaa !4
  %18 = add i32 %15, %17
  %19 = tail call i32 @llvm.fshl.i32(i32 %18, i32 %18, i32 5)
  %20 = add i32 %19, %6
  %21 = lshr i32 %20, 8
  %22 = and i32 %21, 255
  %23 = xor i32 %22, %20
  %24 = and i32 %6, %23
  %25 = xor i32 %23, -1
  %26 = and i32 %8, %25
  %27 = or i32 %26, %24
  %28 = add i32 %10, %27
  %29 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 20
  %30 = load i32, ptr addrspace(5) %29, align 4, !tbaa !4
  %31 = add i32 %28, -1640531527
  %32 = add i32 %31, %30
  %33 = tail call i32 @llvm.fshl.i32(i32 %32, i32 %32, i32 6)
  %34 = add i32 %33, %23
  %35 = lshr i32 %34, 8
  %36 = and i32 %35, 255
  %37 = xor i32 %36, %34
  %38 = and i32 %23, %37
  %39 = xor i32 %37, -1
  %40 = and i32 %6, %39
  %41 = or i32 %40, %38
  %42 = add i32 %8, %41
  %43 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 24
  %44 = load i32, ptr addrspace(5) %43, align 4, !tbaa !4
  %45 = add i32 %42, 1013904242
  %46 = add i32 %45, %44
  %47 = tail call i32 @llvm.fshl.i32(i32 %46, i32 %46, i32 7)
  %48 = add i32 %47, %37
  %49 = lshr i32 %48, 8
  %50 = and i32 %49, 255
  %51 = xor i32 %50, %48
  %52 = and i32 %37, %51
  %53 = xor i32 %51, -1
  %54 = and i32 %23, %53
  %55 = or i32 %54, %52
  %56 = add i32 %6, %55
  %57 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 28
  %58 = load i32, ptr addrspace(5) %57, align 4, !tbaa !4
  %59 = add i32 %56, -626627285
  %60 = add i32 %59, %58
  %61 = tail call i32 @llvm.fshl.i32(i32 %60, i32 %60, i32 8)
  %62 = add i32 %61, %51
  %63 = lshr i32 %62, 8
  %64 = and i32 %63, 255
  %65 = xor i32 %64, %62
  %66 = and i32 %51, %65
  %67 = xor i32 %65, -1
  %68 = and i32 %37, %67
  %69 = or i32 %68, %66
  %70 = add i32 %23, %69
  %71 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 32
  %72 = load i32, ptr addrspace(5) %71, align 4, !tbaa !4
  %73 = add i32 %70, 2027808484
  %74 = add i32 %73, %72
  %75 = tail call i32 @llvm.fshl.i32(i32 %74, i32 %74, i32 9)
  %76 = add i32 %75, %65
  %77 = lshr i32 %76, 8
  %78 = and i32 %77, 255
  %79 = xor i32 %78, %76
  %80 = and i32 %65, %79
  %81 = xor i32 %79, -1
  %82 = and i32 %51, %81
  %83 = or i32 %82, %80
  %84 = add i32 %37, %83
  %85 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 36
  %86 = load i32, ptr addrspace(5) %85, align 4, !tbaa !4
  %87 = add i32 %84, 387276957
  %88 = add i32 %87, %86
  %89 = tail call i32 @llvm.fshl.i32(i32 %88, i32 %88, i32 10)
  %90 = add i32 %89, %79
  %91 = lshr i32 %90, 8
  %92 = and i32 %91, 255
  %93 = xor i32 %92, %90
  %94 = and i32 %79, %93
  %95 = xor i32 %93, -1
  %96 = and i32 %65, %95
  %97 = or i32 %96, %94
  %98 = add i32 %51, %97
  %99 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 40
  %100 = load i32, ptr addrspace(5) %99, align 4, !tbaa !4
  %101 = add i32 %98, -1253254570
  %102 = add i32 %101, %100
  %103 = tail call i32 @llvm.fshl.i32(i32 %102, i32 %102, i32 11)
  %104 = add i32 %103, %93
  %105 = lshr i32 %104, 8
  %106 = and i32 %105, 255
  %107 = xor i32 %106, %104
  %108 = and i32 %93, %107
  %109 = xor i32 %107, -1
  %110 = and i32 %79, %109
  %111 = or i32 %110, %108
  %112 = add i32 %65, %111
  %113 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 44
  %114 = load i32, ptr addrspace(5) %113, align 4, !tbaa !4
  %115 = add i32 %112, 1401181199
  %116 = add i32 %115, %114
  %117 = tail call i32 @llvm.fshl.i32(i32 %116, i32 %116, i32 12)
  %118 = add i32 %117, %107
  %119 = lshr i32 %118, 8
  %120 = and i32 %119, 255
  %121 = xor i32 %120, %118
  %122 = and i32 %107, %121
  %123 = xor i32 %121, -1
  %124 = and i32 %93, %123
  %125 = or i32 %124, %122
  %126 = add i32 %79, %125
  %127 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 48
  %128 = load i32, ptr addrspace(5) %127, align 4, !tbaa !4
  %129 = add i32 %126, -239350328
  %130 = add i32 %129, %128
  %131 = tail call i32 @llvm.fshl.i32(i32 %130, i32 %130, i32 13)
  %132 = add i32 %131, %121
  %133 = lshr i32 %132, 8
  %134 = and i32 %133, 255
  %135 = xor i32 %134, %132
  %136 = and i32 %121, %135
  %137 = xor i32 %135, -1
  %138 = and i32 %107, %137
  %139 = or i32 %138, %136
  %140 = add i32 %93, %139
  %141 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 52
  %142 = load i32, ptr addrspace(5) %141, align 4, !tbaa !4
  %143 = add i32 %140, -1879881855
  %144 = add i32 %143, %142
  %145 = tail call i32 @llvm.fshl.i32(i32 %144, i32 %144, i32 14)
  %146 = add i32 %145, %135
  %147 = lshr i32 %146, 8
  %148 = and i32 %147, 255
  %149 = xor i32 %148, %146
  %150 = and i32 %135, %149
  %151 = xor i32 %149, -1
  %152 = and i32 %121, %151
  %153 = or i32 %152, %150
  %154 = add i32 %107, %153
  %155 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 56
  %156 = load i32, ptr addrspace(5) %155, align 4, !tbaa !4
  %157 = add i32 %154, 774553914
  %158 = add i32 %157, %156
  %159 = tail call i32 @llvm.fshl.i32(i32 %158, i32 %158, i32 15)
  %160 = add i32 %159, %149
  %161 = lshr i32 %160, 8
  %162 = and i32 %161, 255
  %163 = xor i32 %162, %160
  %164 = and i32 %149, %163
  %165 = xor i32 %163, -1
  %166 = and i32 %135, %165
  %167 = or i32 %166, %164
  %168 = add i32 %121, %167
  %169 = getelementptr inbounds nuw i8, ptr addrspace(5) %0, i32 60
  %170 = load i32, ptr addrspace(5) %169, align 4, !tbaa !4
  %171 = add i32 %168, -865977613
  %172 = add i32 %171, %170
  %173 = tail call i32 @llvm.fshl.i32(i32 %172, i32 %172, i32 16)
  %174 = add i32 %173, %163
  %175 = lshr i32 %174, 8
  %176 = and i32 %175, 255
  %177 = and i32 %2, 3
  %178 = getelementptr inbounds nuw i32, ptr addrspace(5) %0, i32 %177
  %179 = load i32, ptr addrspace(5) %178, align 4, !tbaa !4
  %180 = add i32 %179, %135
  store i32 %180, ptr addrspace(5) %178, align 4, !tbaa !4
  %181 = load i32, ptr addrspace(5) %5, align 4, !tbaa !4
  %182 = xor i32 %176, %181
  %183 = xor i32 %182, %174
  store i32 %183, ptr addrspace(5) %5, align 4, !tbaa !4
  %184 = load i32, ptr addrspace(5) %7, align 4, !tbaa !4
  %185 = add i32 %184, %163
  store i32 %185, ptr addrspace(5) %7, align 4, !tbaa !4
  %186 = load i32, ptr addrspace(5) %9, align 4, !tbaa !4
  %187 = add i32 %186, %149
  store i32 %187, ptr addrspace(5) %9, align 4, !tbaa !4
  %188 = load i64, ptr %1, align 8, !tbaa !30
  %189 = tail call i64 @llvm.fshl.i64(i64 %188, i64 %188, i64 7)
  %190 = zext i32 %135 to i64
  %191 = zext i32 %2 to i64
  %192 = mul nuw i64 %190, %191
  %193 = add i64 %189, %192
  store i64 %193, ptr %1, align 8, !tbaa !30
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #8

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.fshl.i64(i64, i64, i64) #11

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #11

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "less-precise-fpmad"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-z" "less-precise-fpmad"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "less-precise-fpmad"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #3 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-z" "less-precise-fpmad"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #4 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "less-precise-fpmad"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #5 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "less-precise-fpmad"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #6 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #8 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #9 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #10 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "less-precise-fpmad"="true" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #11 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #12 = { nounwind }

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
!8 = !{i32 1, i32 1, i32 0, i32 0, i32 0, i32 0, i32 2, i32 0}
!9 = !{!"none", !"none", !"none", !"none", !"none", !"none", !"none", !"none"}
!10 = !{!"float4*", !"float4*", !"int", !"int", !"int", !"float4", !"float*", !"int"}
!11 = !{!"float __attribute__((ext_vector_type(4)))*", !"float __attribute__((ext_vector_type(4)))*", !"int", !"int", !"int", !"float __attribute__((ext_vector_type(4)))", !"float*", !"int"}
!12 = !{!"const", !"", !"", !"", !"", !"", !"const", !""}
!13 = !{!6, !6, i64 0}
!14 = !{}
!15 = !{float 2.500000e+00}
!16 = !{!17, !17, i64 0}
!17 = !{!"float", !6, i64 0}
!18 = !{i32 1, i32 1, i32 1, i32 0, i32 0, i32 0}
!19 = !{!"none", !"none", !"none", !"none", !"none", !"none"}
!20 = !{!"float*", !"float*", !"float*", !"int", !"int", !"int"}
!21 = !{!"const", !"const", !"", !"", !"", !""}
!22 = !{i32 256, i32 1, i32 1}
!23 = distinct !{!23, !24}
!24 = !{!"llvm.loop.unroll.disable"}
!25 = distinct !{!25, !24}
!26 = !{i32 1, i32 1, i32 1, i32 0}
!27 = !{!"none", !"none", !"none", !"none"}
!28 = !{!"uchar*", !"uint*", !"uint*", !"ulong"}
!29 = !{!"const", !"const", !"", !""}
!30 = !{!31, !31, i64 0}
!31 = !{!"long", !6, i64 0}

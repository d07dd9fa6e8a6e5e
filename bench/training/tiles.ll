; ModuleID = 'kernels.cl'
source_filename = "kernels.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@normalise.partial = internal unnamed_addr addrspace(3) global [8 x float] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @normalise(ptr addrspace(1) noundef readonly align 2 captures(none) %0, ptr addrspace(1) noundef writeonly align 4 captures(none) %1, i32 noundef %2, float noundef %3) local_unnamed_addr #0 !dbg !12 !kernel_arg_addr_space !15 !kernel_arg_access_qual !16 !kernel_arg_type !17 !kernel_arg_base_type !17 !kernel_arg_type_qual !18 !reqd_work_group_size !19 {
  %5 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) align 2 %0, i16 0, i64 1073741824, i32 159744), !dbg !20
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = shl nuw nsw i32 %6, 3
  %8 = icmp slt i32 %7, %2, !dbg !23
  %9 = shl nuw nsw i32 %6, 4
  %10 = select i1 %8, i32 %9, i32 -2147483648, !dbg !24
  %11 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %5, i32 %10, i32 0, i32 0), !dbg !25
  %12 = bitcast <4 x i32> %11 to <8 x half>, !dbg !26
  %13 = fpext <8 x half> %12 to <8 x float>, !dbg !27
  %14 = shufflevector <8 x float> %13, <8 x float> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %15 = shufflevector <16 x float> %14, <16 x float> <float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00>, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>, !dbg !28
  %16 = bitcast <16 x float> %15 to <2 x i256>
  %17 = extractelement <2 x i256> %16, i64 0
  %18 = bitcast i256 %17 to <8 x float>
  %19 = extractelement <8 x float> %18, i64 0, !dbg !29
  %20 = tail call float @llvm.fmuladd.f32(float %19, float %19, float 0.000000e+00), !dbg !30
  %21 = extractelement <8 x float> %18, i64 1, !dbg !29
  %22 = tail call float @llvm.fmuladd.f32(float %21, float %21, float %20), !dbg !30
  %23 = extractelement <8 x float> %18, i64 2, !dbg !29
  %24 = tail call float @llvm.fmuladd.f32(float %23, float %23, float %22), !dbg !30
  %25 = extractelement <8 x float> %18, i64 3, !dbg !29
  %26 = tail call float @llvm.fmuladd.f32(float %25, float %25, float %24), !dbg !30
  %27 = extractelement <8 x float> %18, i64 4, !dbg !29
  %28 = tail call float @llvm.fmuladd.f32(float %27, float %27, float %26), !dbg !30
  %29 = extractelement <8 x float> %18, i64 5, !dbg !29
  %30 = tail call float @llvm.fmuladd.f32(float %29, float %29, float %28), !dbg !30
  %31 = extractelement <8 x float> %18, i64 6, !dbg !29
  %32 = tail call float @llvm.fmuladd.f32(float %31, float %31, float %30), !dbg !30
  %33 = extractelement <8 x float> %18, i64 7, !dbg !29
  %34 = tail call float @llvm.fmuladd.f32(float %33, float %33, float %32), !dbg !30
  %35 = add nuw nsw i32 %7, 2048, !dbg !31
  %36 = icmp slt i32 %35, %2, !dbg !23
  %37 = shl nuw nsw i32 %35, 1
  %38 = select i1 %36, i32 %37, i32 -2147483648, !dbg !24
  %39 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %5, i32 %38, i32 0, i32 0), !dbg !25
  %40 = bitcast <4 x i32> %39 to <8 x half>, !dbg !26
  %41 = fpext <8 x half> %40 to <8 x float>, !dbg !27
  %42 = shufflevector <8 x float> %41, <8 x float> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %43 = shufflevector <16 x float> %15, <16 x float> %42, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23>, !dbg !28
  %44 = bitcast <16 x float> %43 to <2 x i256>
  %45 = extractelement <2 x i256> %44, i64 1
  %46 = bitcast i256 %45 to <8 x float>
  %47 = extractelement <8 x float> %46, i64 0, !dbg !29
  %48 = tail call float @llvm.fmuladd.f32(float %47, float %47, float %34), !dbg !30
  %49 = extractelement <8 x float> %46, i64 1, !dbg !29
  %50 = tail call float @llvm.fmuladd.f32(float %49, float %49, float %48), !dbg !30
  %51 = extractelement <8 x float> %46, i64 2, !dbg !29
  %52 = tail call float @llvm.fmuladd.f32(float %51, float %51, float %50), !dbg !30
  %53 = extractelement <8 x float> %46, i64 3, !dbg !29
  %54 = tail call float @llvm.fmuladd.f32(float %53, float %53, float %52), !dbg !30
  %55 = extractelement <8 x float> %46, i64 4, !dbg !29
  %56 = tail call float @llvm.fmuladd.f32(float %55, float %55, float %54), !dbg !30
  %57 = extractelement <8 x float> %46, i64 5, !dbg !29
  %58 = tail call float @llvm.fmuladd.f32(float %57, float %57, float %56), !dbg !30
  %59 = extractelement <8 x float> %46, i64 6, !dbg !29
  %60 = tail call float @llvm.fmuladd.f32(float %59, float %59, float %58), !dbg !30
  %61 = extractelement <8 x float> %46, i64 7, !dbg !29
  %62 = tail call float @llvm.fmuladd.f32(float %61, float %61, float %60), !dbg !30
  %63 = bitcast float %62 to i32, !dbg !32
  %64 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %63, i32 280, i32 15, i32 15, i1 true), !dbg !33
  %65 = bitcast i32 %64 to float, !dbg !34
  %66 = fadd float %62, %65, !dbg !35
  %67 = bitcast float %66 to i32, !dbg !36
  %68 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %67, i32 276, i32 15, i32 15, i1 true), !dbg !37
  %69 = and i32 %6, 31, !dbg !38
  %70 = icmp eq i32 %69, 0, !dbg !39
  br i1 %70, label %71, label %76, !dbg !39

71:                                               ; preds = %4
  %72 = lshr exact i32 %6, 3
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) @normalise.partial, i32 %72
  %74 = bitcast i32 %68 to float
  %75 = fadd float %66, %74
  store float %75, ptr addrspace(3) %73, align 4, !dbg !40, !tbaa !41
  br label %76, !dbg !43

76:                                               ; preds = %71, %4
  fence syncscope("workgroup") release, !dbg !44
  tail call void @llvm.amdgcn.s.barrier(), !dbg !47
  fence syncscope("workgroup") acquire, !dbg !48
  %77 = and i32 %6, 7, !dbg !49
  %78 = getelementptr inbounds nuw float, ptr addrspace(3) @normalise.partial, i32 %77, !dbg !50
  %79 = load float, ptr addrspace(3) %78, align 4, !dbg !50, !tbaa !41
  %80 = sitofp i32 %2 to float, !dbg !51
  %81 = fdiv float %79, %80, !dbg !52, !fpmath !53
  %82 = fadd float %3, %81, !dbg !54
  %83 = tail call float @llvm.sqrt.f32(float %82), !dbg !55, !fpmath !56
  %84 = fdiv float 1.000000e+00, %83, !dbg !57, !fpmath !53
  %85 = icmp ult i32 %6, %2, !dbg !58
  br i1 %85, label %86, label %92, !dbg !58

86:                                               ; preds = %76
  %87 = extractelement <8 x float> %13, i64 0, !dbg !59
  %88 = fmul float %84, %87, !dbg !60
  %89 = tail call float @llvm.exp2.f32(float %88), !dbg !61
  %90 = zext nneg i32 %6 to i64, !dbg !62
  %91 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %90, !dbg !62
  store float %89, ptr addrspace(1) %91, align 4, !dbg !63, !tbaa !41
  br label %92, !dbg !62

92:                                               ; preds = %86, %76
  %93 = add nuw nsw i32 %6, 256, !dbg !64
  %94 = icmp ult i32 %93, %2, !dbg !58
  br i1 %94, label %95, label %103, !dbg !58

95:                                               ; preds = %92
  %96 = extractelement <2 x i256> %44, i64 0, !dbg !59
  %97 = bitcast i256 %96 to <8 x float>, !dbg !59
  %98 = extractelement <8 x float> %97, i64 1, !dbg !59
  %99 = fmul float %84, %98, !dbg !60
  %100 = tail call float @llvm.exp2.f32(float %99), !dbg !61
  %101 = zext nneg i32 %93 to i64, !dbg !62
  %102 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %101, !dbg !62
  store float %100, ptr addrspace(1) %102, align 4, !dbg !63, !tbaa !41
  br label %103, !dbg !62

103:                                              ; preds = %95, %92
  %104 = add nuw nsw i32 %6, 512, !dbg !64
  %105 = icmp ult i32 %104, %2, !dbg !58
  br i1 %105, label %106, label %114, !dbg !58

106:                                              ; preds = %103
  %107 = extractelement <2 x i256> %44, i64 0, !dbg !59
  %108 = bitcast i256 %107 to <8 x float>, !dbg !59
  %109 = extractelement <8 x float> %108, i64 2, !dbg !59
  %110 = fmul float %84, %109, !dbg !60
  %111 = tail call float @llvm.exp2.f32(float %110), !dbg !61
  %112 = zext nneg i32 %104 to i64, !dbg !62
  %113 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %112, !dbg !62
  store float %111, ptr addrspace(1) %113, align 4, !dbg !63, !tbaa !41
  br label %114, !dbg !62

114:                                              ; preds = %106, %103
  %115 = add nuw nsw i32 %6, 768, !dbg !64
  %116 = icmp ult i32 %115, %2, !dbg !58
  br i1 %116, label %117, label %125, !dbg !58

117:                                              ; preds = %114
  %118 = extractelement <2 x i256> %44, i64 0, !dbg !59
  %119 = bitcast i256 %118 to <8 x float>, !dbg !59
  %120 = extractelement <8 x float> %119, i64 3, !dbg !59
  %121 = fmul float %84, %120, !dbg !60
  %122 = tail call float @llvm.exp2.f32(float %121), !dbg !61
  %123 = zext nneg i32 %115 to i64, !dbg !62
  %124 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %123, !dbg !62
  store float %122, ptr addrspace(1) %124, align 4, !dbg !63, !tbaa !41
  br label %125, !dbg !62

125:                                              ; preds = %117, %114
  %126 = or disjoint i32 %6, 1024, !dbg !64
  %127 = icmp ult i32 %126, %2, !dbg !58
  br i1 %127, label %128, label %136, !dbg !58

128:                                              ; preds = %125
  %129 = extractelement <2 x i256> %44, i64 0, !dbg !59
  %130 = bitcast i256 %129 to <8 x float>, !dbg !59
  %131 = extractelement <8 x float> %130, i64 4, !dbg !59
  %132 = fmul float %84, %131, !dbg !60
  %133 = tail call float @llvm.exp2.f32(float %132), !dbg !61
  %134 = zext nneg i32 %126 to i64, !dbg !62
  %135 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %134, !dbg !62
  store float %133, ptr addrspace(1) %135, align 4, !dbg !63, !tbaa !41
  br label %136, !dbg !62

136:                                              ; preds = %128, %125
  %137 = add nuw nsw i32 %6, 1280, !dbg !64
  %138 = icmp ult i32 %137, %2, !dbg !58
  br i1 %138, label %139, label %147, !dbg !58

139:                                              ; preds = %136
  %140 = extractelement <2 x i256> %44, i64 0, !dbg !59
  %141 = bitcast i256 %140 to <8 x float>, !dbg !59
  %142 = extractelement <8 x float> %141, i64 5, !dbg !59
  %143 = fmul float %84, %142, !dbg !60
  %144 = tail call float @llvm.exp2.f32(float %143), !dbg !61
  %145 = zext nneg i32 %137 to i64, !dbg !62
  %146 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %145, !dbg !62
  store float %144, ptr addrspace(1) %146, align 4, !dbg !63, !tbaa !41
  br label %147, !dbg !62

147:                                              ; preds = %139, %136
  %148 = add nuw nsw i32 %6, 1536, !dbg !64
  %149 = icmp ult i32 %148, %2, !dbg !58
  br i1 %149, label %150, label %158, !dbg !58

150:                                              ; preds = %147
  %151 = extractelement <2 x i256> %44, i64 0, !dbg !59
  %152 = bitcast i256 %151 to <8 x float>, !dbg !59
  %153 = extractelement <8 x float> %152, i64 6, !dbg !59
  %154 = fmul float %84, %153, !dbg !60
  %155 = tail call float @llvm.exp2.f32(float %154), !dbg !61
  %156 = zext nneg i32 %148 to i64, !dbg !62
  %157 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %156, !dbg !62
  store float %155, ptr addrspace(1) %157, align 4, !dbg !63, !tbaa !41
  br label %158, !dbg !62

158:                                              ; preds = %150, %147
  %159 = add nuw nsw i32 %6, 1792, !dbg !64
  %160 = icmp ult i32 %159, %2, !dbg !58
  br i1 %160, label %161, label %169, !dbg !58

161:                                              ; preds = %158
  %162 = extractelement <2 x i256> %44, i64 0, !dbg !59
  %163 = bitcast i256 %162 to <8 x float>, !dbg !59
  %164 = extractelement <8 x float> %163, i64 7, !dbg !59
  %165 = fmul float %84, %164, !dbg !60
  %166 = tail call float @llvm.exp2.f32(float %165), !dbg !61
  %167 = zext nneg i32 %159 to i64, !dbg !62
  %168 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %167, !dbg !62
  store float %166, ptr addrspace(1) %168, align 4, !dbg !63, !tbaa !41
  br label %169, !dbg !62

169:                                              ; preds = %161, %158
  %170 = or disjoint i32 %6, 2048, !dbg !64
  %171 = icmp ult i32 %170, %2, !dbg !58
  br i1 %171, label %172, label %177, !dbg !58

172:                                              ; preds = %169
  %173 = fmul float %84, %47, !dbg !60
  %174 = tail call float @llvm.exp2.f32(float %173), !dbg !61
  %175 = zext nneg i32 %170 to i64, !dbg !62
  %176 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %175, !dbg !62
  store float %174, ptr addrspace(1) %176, align 4, !dbg !63, !tbaa !41
  br label %177, !dbg !62

177:                                              ; preds = %172, %169
  %178 = add nuw nsw i32 %6, 2304, !dbg !64
  %179 = icmp ult i32 %178, %2, !dbg !58
  br i1 %179, label %180, label %185, !dbg !58

180:                                              ; preds = %177
  %181 = fmul float %84, %49, !dbg !60
  %182 = tail call float @llvm.exp2.f32(float %181), !dbg !61
  %183 = zext nneg i32 %178 to i64, !dbg !62
  %184 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %183, !dbg !62
  store float %182, ptr addrspace(1) %184, align 4, !dbg !63, !tbaa !41
  br label %185, !dbg !62

185:                                              ; preds = %180, %177
  %186 = add nuw nsw i32 %6, 2560, !dbg !64
  %187 = icmp ult i32 %186, %2, !dbg !58
  br i1 %187, label %188, label %193, !dbg !58

188:                                              ; preds = %185
  %189 = fmul float %84, %51, !dbg !60
  %190 = tail call float @llvm.exp2.f32(float %189), !dbg !61
  %191 = zext nneg i32 %186 to i64, !dbg !62
  %192 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %191, !dbg !62
  store float %190, ptr addrspace(1) %192, align 4, !dbg !63, !tbaa !41
  br label %193, !dbg !62

193:                                              ; preds = %188, %185
  %194 = add nuw nsw i32 %6, 2816, !dbg !64
  %195 = icmp ult i32 %194, %2, !dbg !58
  br i1 %195, label %196, label %201, !dbg !58

196:                                              ; preds = %193
  %197 = fmul float %84, %53, !dbg !60
  %198 = tail call float @llvm.exp2.f32(float %197), !dbg !61
  %199 = zext nneg i32 %194 to i64, !dbg !62
  %200 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %199, !dbg !62
  store float %198, ptr addrspace(1) %200, align 4, !dbg !63, !tbaa !41
  br label %201, !dbg !62

201:                                              ; preds = %196, %193
  %202 = or disjoint i32 %6, 3072, !dbg !64
  %203 = icmp ult i32 %202, %2, !dbg !58
  br i1 %203, label %204, label %209, !dbg !58

204:                                              ; preds = %201
  %205 = fmul float %84, %55, !dbg !60
  %206 = tail call float @llvm.exp2.f32(float %205), !dbg !61
  %207 = zext nneg i32 %202 to i64, !dbg !62
  %208 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %207, !dbg !62
  store float %206, ptr addrspace(1) %208, align 4, !dbg !63, !tbaa !41
  br label %209, !dbg !62

209:                                              ; preds = %204, %201
  %210 = add nuw nsw i32 %6, 3328, !dbg !64
  %211 = icmp ult i32 %210, %2, !dbg !58
  br i1 %211, label %212, label %217, !dbg !58

212:                                              ; preds = %209
  %213 = fmul float %84, %57, !dbg !60
  %214 = tail call float @llvm.exp2.f32(float %213), !dbg !61
  %215 = zext nneg i32 %210 to i64, !dbg !62
  %216 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %215, !dbg !62
  store float %214, ptr addrspace(1) %216, align 4, !dbg !63, !tbaa !41
  br label %217, !dbg !62

217:                                              ; preds = %212, %209
  %218 = add nuw nsw i32 %6, 3584, !dbg !64
  %219 = icmp ult i32 %218, %2, !dbg !58
  br i1 %219, label %220, label %225, !dbg !58

220:                                              ; preds = %217
  %221 = fmul float %84, %59, !dbg !60
  %222 = tail call float @llvm.exp2.f32(float %221), !dbg !61
  %223 = zext nneg i32 %218 to i64, !dbg !62
  %224 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %223, !dbg !62
  store float %222, ptr addrspace(1) %224, align 4, !dbg !63, !tbaa !41
  br label %225, !dbg !62

225:                                              ; preds = %220, %217
  %226 = add nuw nsw i32 %6, 3840, !dbg !64
  %227 = icmp ult i32 %226, %2, !dbg !58
  br i1 %227, label %228, label %233, !dbg !58

228:                                              ; preds = %225
  %229 = fmul float %84, %61, !dbg !60
  %230 = tail call float @llvm.exp2.f32(float %229), !dbg !61
  %231 = zext nneg i32 %226 to i64, !dbg !62
  %232 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %231, !dbg !62
  store float %230, ptr addrspace(1) %232, align 4, !dbg !63, !tbaa !41
  br label %233, !dbg !62

233:                                              ; preds = %228, %225
  ret void, !dbg !65
}

; Function Attrs: alwaysinline convergent mustprogress nofree norecurse nounwind willreturn
define protected void @__clang_ocl_kern_imp_normalise(ptr addrspace(1) noundef readonly align 2 captures(none) %0, ptr addrspace(1) noundef writeonly align 4 captures(none) %1, i32 noundef %2, float noundef %3) local_unnamed_addr #1 !dbg !21 !kernel_arg_addr_space !15 !kernel_arg_access_qual !16 !kernel_arg_type !17 !kernel_arg_base_type !17 !kernel_arg_type_qual !18 !reqd_work_group_size !19 {
  %5 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 1073741824, i32 159744), !dbg !66
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = shl nuw nsw i32 %6, 3
  %8 = icmp slt i32 %7, %2, !dbg !67
  %9 = shl nuw nsw i32 %6, 4
  %10 = select i1 %8, i32 %9, i32 -2147483648, !dbg !68
  %11 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %5, i32 %10, i32 0, i32 0), !dbg !69
  %12 = bitcast <4 x i32> %11 to <8 x half>, !dbg !70
  %13 = fpext <8 x half> %12 to <8 x float>, !dbg !71
  %14 = shufflevector <8 x float> %13, <8 x float> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %15 = shufflevector <16 x float> %14, <16 x float> <float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00>, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>, !dbg !72
  %16 = bitcast <16 x float> %15 to <2 x i256>
  %17 = extractelement <2 x i256> %16, i64 0
  %18 = bitcast i256 %17 to <8 x float>
  %19 = extractelement <8 x float> %18, i64 0, !dbg !73
  %20 = tail call float @llvm.fmuladd.f32(float %19, float %19, float 0.000000e+00), !dbg !74
  %21 = extractelement <8 x float> %18, i64 1, !dbg !73
  %22 = tail call float @llvm.fmuladd.f32(float %21, float %21, float %20), !dbg !74
  %23 = extractelement <8 x float> %18, i64 2, !dbg !73
  %24 = tail call float @llvm.fmuladd.f32(float %23, float %23, float %22), !dbg !74
  %25 = extractelement <8 x float> %18, i64 3, !dbg !73
  %26 = tail call float @llvm.fmuladd.f32(float %25, float %25, float %24), !dbg !74
  %27 = extractelement <8 x float> %18, i64 4, !dbg !73
  %28 = tail call float @llvm.fmuladd.f32(float %27, float %27, float %26), !dbg !74
  %29 = extractelement <8 x float> %18, i64 5, !dbg !73
  %30 = tail call float @llvm.fmuladd.f32(float %29, float %29, float %28), !dbg !74
  %31 = extractelement <8 x float> %18, i64 6, !dbg !73
  %32 = tail call float @llvm.fmuladd.f32(float %31, float %31, float %30), !dbg !74
  %33 = extractelement <8 x float> %18, i64 7, !dbg !73
  %34 = tail call float @llvm.fmuladd.f32(float %33, float %33, float %32), !dbg !74
  %35 = add nuw nsw i32 %7, 2048, !dbg !75
  %36 = icmp slt i32 %35, %2, !dbg !67
  %37 = shl nuw nsw i32 %35, 1
  %38 = select i1 %36, i32 %37, i32 -2147483648, !dbg !68
  %39 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %5, i32 %38, i32 0, i32 0), !dbg !69
  %40 = bitcast <4 x i32> %39 to <8 x half>, !dbg !70
  %41 = fpext <8 x half> %40 to <8 x float>, !dbg !71
  %42 = shufflevector <8 x float> %41, <8 x float> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %43 = shufflevector <16 x float> %15, <16 x float> %42, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23>, !dbg !72
  %44 = bitcast <16 x float> %43 to <2 x i256>
  %45 = extractelement <2 x i256> %44, i64 1
  %46 = bitcast i256 %45 to <8 x float>
  %47 = extractelement <8 x float> %46, i64 0, !dbg !73
  %48 = tail call float @llvm.fmuladd.f32(float %47, float %47, float %34), !dbg !74
  %49 = extractelement <8 x float> %46, i64 1, !dbg !73
  %50 = tail call float @llvm.fmuladd.f32(float %49, float %49, float %48), !dbg !74
  %51 = extractelement <8 x float> %46, i64 2, !dbg !73
  %52 = tail call float @llvm.fmuladd.f32(float %51, float %51, float %50), !dbg !74
  %53 = extractelement <8 x float> %46, i64 3, !dbg !73
  %54 = tail call float @llvm.fmuladd.f32(float %53, float %53, float %52), !dbg !74
  %55 = extractelement <8 x float> %46, i64 4, !dbg !73
  %56 = tail call float @llvm.fmuladd.f32(float %55, float %55, float %54), !dbg !74
  %57 = extractelement <8 x float> %46, i64 5, !dbg !73
  %58 = tail call float @llvm.fmuladd.f32(float %57, float %57, float %56), !dbg !74
  %59 = extractelement <8 x float> %46, i64 6, !dbg !73
  %60 = tail call float @llvm.fmuladd.f32(float %59, float %59, float %58), !dbg !74
  %61 = extractelement <8 x float> %46, i64 7, !dbg !73
  %62 = tail call float @llvm.fmuladd.f32(float %61, float %61, float %60), !dbg !74
  %63 = bitcast float %62 to i32, !dbg !76
  %64 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %63, i32 280, i32 15, i32 15, i1 true), !dbg !77
  %65 = bitcast i32 %64 to float, !dbg !78
  %66 = fadd float %62, %65, !dbg !79
  %67 = bitcast float %66 to i32, !dbg !80
  %68 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %67, i32 276, i32 15, i32 15, i1 true), !dbg !81
  %69 = and i32 %6, 31, !dbg !82
  %70 = icmp eq i32 %69, 0, !dbg !83
  br i1 %70, label %71, label %76, !dbg !83

71:                                               ; preds = %4
  %72 = lshr exact i32 %6, 3
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) @normalise.partial, i32 %72
  %74 = bitcast i32 %68 to float
  %75 = fadd float %66, %74
  store float %75, ptr addrspace(3) %73, align 4, !dbg !84, !tbaa !41
  br label %76, !dbg !85

76:                                               ; preds = %71, %4
  fence syncscope("workgroup") release, !dbg !86
  tail call void @llvm.amdgcn.s.barrier(), !dbg !88
  fence syncscope("workgroup") acquire, !dbg !89
  %77 = and i32 %6, 7, !dbg !90
  %78 = getelementptr inbounds nuw float, ptr addrspace(3) @normalise.partial, i32 %77, !dbg !91
  %79 = load float, ptr addrspace(3) %78, align 4, !dbg !91, !tbaa !41
  %80 = sitofp i32 %2 to float, !dbg !92
  %81 = fdiv float %79, %80, !dbg !93, !fpmath !53
  %82 = fadd float %3, %81, !dbg !94
  %83 = tail call float @llvm.sqrt.f32(float %82), !dbg !95, !fpmath !56
  %84 = fdiv float 1.000000e+00, %83, !dbg !96, !fpmath !53
  %85 = icmp ult i32 %6, %2, !dbg !97
  br i1 %85, label %86, label %92, !dbg !97

86:                                               ; preds = %76
  %87 = extractelement <8 x float> %13, i64 0, !dbg !98
  %88 = fmul float %84, %87, !dbg !99
  %89 = tail call float @llvm.exp2.f32(float %88), !dbg !100
  %90 = zext nneg i32 %6 to i64, !dbg !101
  %91 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %90, !dbg !101
  store float %89, ptr addrspace(1) %91, align 4, !dbg !102, !tbaa !41
  br label %92, !dbg !101

92:                                               ; preds = %76, %86
  %93 = add nuw nsw i32 %6, 256, !dbg !103
  %94 = icmp ult i32 %93, %2, !dbg !97
  br i1 %94, label %95, label %103, !dbg !97

95:                                               ; preds = %92
  %96 = extractelement <2 x i256> %44, i64 0, !dbg !98
  %97 = bitcast i256 %96 to <8 x float>, !dbg !98
  %98 = extractelement <8 x float> %97, i64 1, !dbg !98
  %99 = fmul float %84, %98, !dbg !99
  %100 = tail call float @llvm.exp2.f32(float %99), !dbg !100
  %101 = zext nneg i32 %93 to i64, !dbg !101
  %102 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %101, !dbg !101
  store float %100, ptr addrspace(1) %102, align 4, !dbg !102, !tbaa !41
  br label %103, !dbg !101

103:                                              ; preds = %95, %92
  %104 = add nuw nsw i32 %6, 512, !dbg !103
  %105 = icmp ult i32 %104, %2, !dbg !97
  br i1 %105, label %106, label %114, !dbg !97

106:                                              ; preds = %103
  %107 = extractelement <2 x i256> %44, i64 0, !dbg !98
  %108 = bitcast i256 %107 to <8 x float>, !dbg !98
  %109 = extractelement <8 x float> %108, i64 2, !dbg !98
  %110 = fmul float %84, %109, !dbg !99
  %111 = tail call float @llvm.exp2.f32(float %110), !dbg !100
  %112 = zext nneg i32 %104 to i64, !dbg !101
  %113 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %112, !dbg !101
  store float %111, ptr addrspace(1) %113, align 4, !dbg !102, !tbaa !41
  br label %114, !dbg !101

114:                                              ; preds = %106, %103
  %115 = add nuw nsw i32 %6, 768, !dbg !103
  %116 = icmp ult i32 %115, %2, !dbg !97
  br i1 %116, label %117, label %125, !dbg !97

117:                                              ; preds = %114
  %118 = extractelement <2 x i256> %44, i64 0, !dbg !98
  %119 = bitcast i256 %118 to <8 x float>, !dbg !98
  %120 = extractelement <8 x float> %119, i64 3, !dbg !98
  %121 = fmul float %84, %120, !dbg !99
  %122 = tail call float @llvm.exp2.f32(float %121), !dbg !100
  %123 = zext nneg i32 %115 to i64, !dbg !101
  %124 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %123, !dbg !101
  store float %122, ptr addrspace(1) %124, align 4, !dbg !102, !tbaa !41
  br label %125, !dbg !101

125:                                              ; preds = %117, %114
  %126 = or disjoint i32 %6, 1024, !dbg !103
  %127 = icmp ult i32 %126, %2, !dbg !97
  br i1 %127, label %128, label %136, !dbg !97

128:                                              ; preds = %125
  %129 = extractelement <2 x i256> %44, i64 0, !dbg !98
  %130 = bitcast i256 %129 to <8 x float>, !dbg !98
  %131 = extractelement <8 x float> %130, i64 4, !dbg !98
  %132 = fmul float %84, %131, !dbg !99
  %133 = tail call float @llvm.exp2.f32(float %132), !dbg !100
  %134 = zext nneg i32 %126 to i64, !dbg !101
  %135 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %134, !dbg !101
  store float %133, ptr addrspace(1) %135, align 4, !dbg !102, !tbaa !41
  br label %136, !dbg !101

136:                                              ; preds = %128, %125
  %137 = add nuw nsw i32 %6, 1280, !dbg !103
  %138 = icmp ult i32 %137, %2, !dbg !97
  br i1 %138, label %139, label %147, !dbg !97

139:                                              ; preds = %136
  %140 = extractelement <2 x i256> %44, i64 0, !dbg !98
  %141 = bitcast i256 %140 to <8 x float>, !dbg !98
  %142 = extractelement <8 x float> %141, i64 5, !dbg !98
  %143 = fmul float %84, %142, !dbg !99
  %144 = tail call float @llvm.exp2.f32(float %143), !dbg !100
  %145 = zext nneg i32 %137 to i64, !dbg !101
  %146 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %145, !dbg !101
  store float %144, ptr addrspace(1) %146, align 4, !dbg !102, !tbaa !41
  br label %147, !dbg !101

147:                                              ; preds = %139, %136
  %148 = add nuw nsw i32 %6, 1536, !dbg !103
  %149 = icmp ult i32 %148, %2, !dbg !97
  br i1 %149, label %150, label %158, !dbg !97

150:                                              ; preds = %147
  %151 = extractelement <2 x i256> %44, i64 0, !dbg !98
  %152 = bitcast i256 %151 to <8 x float>, !dbg !98
  %153 = extractelement <8 x float> %152, i64 6, !dbg !98
  %154 = fmul float %84, %153, !dbg !99
  %155 = tail call float @llvm.exp2.f32(float %154), !dbg !100
  %156 = zext nneg i32 %148 to i64, !dbg !101
  %157 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %156, !dbg !101
  store float %155, ptr addrspace(1) %157, align 4, !dbg !102, !tbaa !41
  br label %158, !dbg !101

158:                                              ; preds = %150, %147
  %159 = add nuw nsw i32 %6, 1792, !dbg !103
  %160 = icmp ult i32 %159, %2, !dbg !97
  br i1 %160, label %161, label %169, !dbg !97

161:                                              ; preds = %158
  %162 = extractelement <2 x i256> %44, i64 0, !dbg !98
  %163 = bitcast i256 %162 to <8 x float>, !dbg !98
  %164 = extractelement <8 x float> %163, i64 7, !dbg !98
  %165 = fmul float %84, %164, !dbg !99
  %166 = tail call float @llvm.exp2.f32(float %165), !dbg !100
  %167 = zext nneg i32 %159 to i64, !dbg !101
  %168 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %167, !dbg !101
  store float %166, ptr addrspace(1) %168, align 4, !dbg !102, !tbaa !41
  br label %169, !dbg !101

169:                                              ; preds = %161, %158
  %170 = or disjoint i32 %6, 2048, !dbg !103
  %171 = icmp ult i32 %170, %2, !dbg !97
  br i1 %171, label %172, label %177, !dbg !97

172:                                              ; preds = %169
  %173 = fmul float %84, %47, !dbg !99
  %174 = tail call float @llvm.exp2.f32(float %173), !dbg !100
  %175 = zext nneg i32 %170 to i64, !dbg !101
  %176 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %175, !dbg !101
  store float %174, ptr addrspace(1) %176, align 4, !dbg !102, !tbaa !41
  br label %177, !dbg !101

177:                                              ; preds = %172, %169
  %178 = add nuw nsw i32 %6, 2304, !dbg !103
  %179 = icmp ult i32 %178, %2, !dbg !97
  br i1 %179, label %180, label %185, !dbg !97

180:                                              ; preds = %177
  %181 = fmul float %84, %49, !dbg !99
  %182 = tail call float @llvm.exp2.f32(float %181), !dbg !100
  %183 = zext nneg i32 %178 to i64, !dbg !101
  %184 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %183, !dbg !101
  store float %182, ptr addrspace(1) %184, align 4, !dbg !102, !tbaa !41
  br label %185, !dbg !101

185:                                              ; preds = %180, %177
  %186 = add nuw nsw i32 %6, 2560, !dbg !103
  %187 = icmp ult i32 %186, %2, !dbg !97
  br i1 %187, label %188, label %193, !dbg !97

188:                                              ; preds = %185
  %189 = fmul float %84, %51, !dbg !99
  %190 = tail call float @llvm.exp2.f32(float %189), !dbg !100
  %191 = zext nneg i32 %186 to i64, !dbg !101
  %192 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %191, !dbg !101
  store float %190, ptr addrspace(1) %192, align 4, !dbg !102, !tbaa !41
  br label %193, !dbg !101

193:                                              ; preds = %188, %185
  %194 = add nuw nsw i32 %6, 2816, !dbg !103
  %195 = icmp ult i32 %194, %2, !dbg !97
  br i1 %195, label %196, label %201, !dbg !97

196:                                              ; preds = %193
  %197 = fmul float %84, %53, !dbg !99
  %198 = tail call float @llvm.exp2.f32(float %197), !dbg !100
  %199 = zext nneg i32 %194 to i64, !dbg !101
  %200 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %199, !dbg !101
  store float %198, ptr addrspace(1) %200, align 4, !dbg !102, !tbaa !41
  br label %201, !dbg !101

201:                                              ; preds = %196, %193
  %202 = or disjoint i32 %6, 3072, !dbg !103
  %203 = icmp ult i32 %202, %2, !dbg !97
  br i1 %203, label %204, label %209, !dbg !97

204:                                              ; preds = %201
  %205 = fmul float %84, %55, !dbg !99
  %206 = tail call float @llvm.exp2.f32(float %205), !dbg !100
  %207 = zext nneg i32 %202 to i64, !dbg !101
  %208 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %207, !dbg !101
  store float %206, ptr addrspace(1) %208, align 4, !dbg !102, !tbaa !41
  br label %209, !dbg !101

209:                                              ; preds = %204, %201
  %210 = add nuw nsw i32 %6, 3328, !dbg !103
  %211 = icmp ult i32 %210, %2, !dbg !97
  br i1 %211, label %212, label %217, !dbg !97

212:                                              ; preds = %209
  %213 = fmul float %84, %57, !dbg !99
  %214 = tail call float @llvm.exp2.f32(float %213), !dbg !100
  %215 = zext nneg i32 %210 to i64, !dbg !101
  %216 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %215, !dbg !101
  store float %214, ptr addrspace(1) %216, align 4, !dbg !102, !tbaa !41
  br label %217, !dbg !101

217:                                              ; preds = %212, %209
  %218 = add nuw nsw i32 %6, 3584, !dbg !103
  %219 = icmp ult i32 %218, %2, !dbg !97
  br i1 %219, label %220, label %225, !dbg !97

220:                                              ; preds = %217
  %221 = fmul float %84, %59, !dbg !99
  %222 = tail call float @llvm.exp2.f32(float %221), !dbg !100
  %223 = zext nneg i32 %218 to i64, !dbg !101
  %224 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %223, !dbg !101
  store float %222, ptr addrspace(1) %224, align 4, !dbg !102, !tbaa !41
  br label %225, !dbg !101

225:                                              ; preds = %220, %217
  %226 = add nuw nsw i32 %6, 3840, !dbg !103
  %227 = icmp ult i32 %226, %2, !dbg !97
  br i1 %227, label %228, label %233, !dbg !97

228:                                              ; preds = %225
  %229 = fmul float %84, %61, !dbg !99
  %230 = tail call float @llvm.exp2.f32(float %229), !dbg !100
  %231 = zext nneg i32 %226 to i64, !dbg !101
  %232 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %231, !dbg !101
  store float %230, ptr addrspace(1) %232, align 4, !dbg !102, !tbaa !41
  br label %233, !dbg !101

233:                                              ; preds = %228, %225
  ret void, !dbg !104
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp2.f32(float) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #6

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6}
!opencl.ocl.version = !{!7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "kernels.cl", directory: ".", checksumkind: CSK_MD5, checksum: "72b98a37acc3597d271ad6354a9fe7a1")
!2 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !{i32 1, !"wchar_size", i32 4}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 2, i32 0}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !DISubprogram(name: "normalise", scope: !1, file: !1, line: 64, type: !13, scopeLine: 64, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!13 = !DISubroutineType(types: !14)
!14 = !{}
!15 = !{i32 1, i32 1, i32 0, i32 0}
!16 = !{!"none", !"none", !"none", !"none"}
!17 = !{!"half*", !"float*", !"int", !"float"}
!18 = !{!"", !"", !"", !""}
!19 = !{i32 256, i32 1, i32 1}
!20 = !DILocation(line: 66, column: 69, scope: !21, inlinedAt: !22)
!21 = distinct !DISubprogram(name: "normalise", scope: !1, file: !1, line: 64, type: !13, scopeLine: 64, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!22 = distinct !DILocation(line: 64, column: 82, scope: !12)
!23 = !DILocation(line: 71, column: 71, scope: !21, inlinedAt: !22)
!24 = !DILocation(line: 71, column: 64, scope: !21, inlinedAt: !22)
!25 = !DILocation(line: 71, column: 18, scope: !21, inlinedAt: !22)
!26 = !DILocation(line: 72, column: 41, scope: !21, inlinedAt: !22)
!27 = !DILocation(line: 72, column: 17, scope: !21, inlinedAt: !22)
!28 = !DILocation(line: 72, column: 15, scope: !21, inlinedAt: !22)
!29 = !DILocation(line: 73, column: 47, scope: !21, inlinedAt: !22)
!30 = !DILocation(line: 73, column: 44, scope: !21, inlinedAt: !22)
!31 = !DILocation(line: 70, column: 27, scope: !21, inlinedAt: !22)
!32 = !DILocation(line: 75, column: 58, scope: !21, inlinedAt: !22)
!33 = !DILocation(line: 75, column: 27, scope: !21, inlinedAt: !22)
!34 = !DILocation(line: 75, column: 10, scope: !21, inlinedAt: !22)
!35 = !DILocation(line: 75, column: 7, scope: !21, inlinedAt: !22)
!36 = !DILocation(line: 76, column: 58, scope: !21, inlinedAt: !22)
!37 = !DILocation(line: 76, column: 27, scope: !21, inlinedAt: !22)
!38 = !DILocation(line: 77, column: 12, scope: !21, inlinedAt: !22)
!39 = !DILocation(line: 77, column: 17, scope: !21, inlinedAt: !22)
!40 = !DILocation(line: 78, column: 24, scope: !21, inlinedAt: !22)
!41 = !{!42, !42, i64 0}
!42 = !{!"float", !10, i64 0}
!43 = !DILocation(line: 78, column: 5, scope: !21, inlinedAt: !22)
!44 = !DILocation(line: 13, column: 26, scope: !45, inlinedAt: !46)
!45 = distinct !DISubprogram(name: "synchronise", scope: !1, file: !1, line: 12, type: !13, scopeLine: 12, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!46 = distinct !DILocation(line: 79, column: 3, scope: !21, inlinedAt: !22)
!47 = !DILocation(line: 14, column: 3, scope: !45, inlinedAt: !46)
!48 = !DILocation(line: 15, column: 26, scope: !45, inlinedAt: !46)
!49 = !DILocation(line: 80, column: 50, scope: !21, inlinedAt: !22)
!50 = !DILocation(line: 80, column: 37, scope: !21, inlinedAt: !22)
!51 = !DILocation(line: 80, column: 57, scope: !21, inlinedAt: !22)
!52 = !DILocation(line: 80, column: 55, scope: !21, inlinedAt: !22)
!53 = !{float 2.500000e+00}
!54 = !DILocation(line: 80, column: 65, scope: !21, inlinedAt: !22)
!55 = !DILocation(line: 80, column: 21, scope: !21, inlinedAt: !22)
!56 = !{float 3.000000e+00}
!57 = !DILocation(line: 80, column: 19, scope: !21, inlinedAt: !22)
!58 = !DILocation(line: 82, column: 24, scope: !21, inlinedAt: !22)
!59 = !DILocation(line: 83, column: 45, scope: !21, inlinedAt: !22)
!60 = !DILocation(line: 83, column: 66, scope: !21, inlinedAt: !22)
!61 = !DILocation(line: 83, column: 29, scope: !21, inlinedAt: !22)
!62 = !DILocation(line: 83, column: 7, scope: !21, inlinedAt: !22)
!63 = !DILocation(line: 83, column: 27, scope: !21, inlinedAt: !22)
!64 = !DILocation(line: 82, column: 14, scope: !21, inlinedAt: !22)
!65 = !DILocation(line: 84, column: 1, scope: !12)
!66 = !DILocation(line: 66, column: 69, scope: !21)
!67 = !DILocation(line: 71, column: 71, scope: !21)
!68 = !DILocation(line: 71, column: 64, scope: !21)
!69 = !DILocation(line: 71, column: 18, scope: !21)
!70 = !DILocation(line: 72, column: 41, scope: !21)
!71 = !DILocation(line: 72, column: 17, scope: !21)
!72 = !DILocation(line: 72, column: 15, scope: !21)
!73 = !DILocation(line: 73, column: 47, scope: !21)
!74 = !DILocation(line: 73, column: 44, scope: !21)
!75 = !DILocation(line: 70, column: 27, scope: !21)
!76 = !DILocation(line: 75, column: 58, scope: !21)
!77 = !DILocation(line: 75, column: 27, scope: !21)
!78 = !DILocation(line: 75, column: 10, scope: !21)
!79 = !DILocation(line: 75, column: 7, scope: !21)
!80 = !DILocation(line: 76, column: 58, scope: !21)
!81 = !DILocation(line: 76, column: 27, scope: !21)
!82 = !DILocation(line: 77, column: 12, scope: !21)
!83 = !DILocation(line: 77, column: 17, scope: !21)
!84 = !DILocation(line: 78, column: 24, scope: !21)
!85 = !DILocation(line: 78, column: 5, scope: !21)
!86 = !DILocation(line: 13, column: 26, scope: !45, inlinedAt: !87)
!87 = distinct !DILocation(line: 79, column: 3, scope: !21)
!88 = !DILocation(line: 14, column: 3, scope: !45, inlinedAt: !87)
!89 = !DILocation(line: 15, column: 26, scope: !45, inlinedAt: !87)
!90 = !DILocation(line: 80, column: 50, scope: !21)
!91 = !DILocation(line: 80, column: 37, scope: !21)
!92 = !DILocation(line: 80, column: 57, scope: !21)
!93 = !DILocation(line: 80, column: 55, scope: !21)
!94 = !DILocation(line: 80, column: 65, scope: !21)
!95 = !DILocation(line: 80, column: 21, scope: !21)
!96 = !DILocation(line: 80, column: 19, scope: !21)
!97 = !DILocation(line: 82, column: 24, scope: !21)
!98 = !DILocation(line: 83, column: 45, scope: !21)
!99 = !DILocation(line: 83, column: 66, scope: !21)
!100 = !DILocation(line: 83, column: 29, scope: !21)
!101 = !DILocation(line: 83, column: 7, scope: !21)
!102 = !DILocation(line: 83, column: 27, scope: !21)
!103 = !DILocation(line: 82, column: 14, scope: !21)
!104 = !DILocation(line: 84, column: 1, scope: !21)

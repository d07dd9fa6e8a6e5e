; ModuleID = 'kernels.cl'
source_filename = "kernels.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent norecurse nounwind
define protected amdgpu_kernel void @blur(ptr addrspace(4) noundef readonly align 32 captures(none) %0, ptr addrspace(4) noundef readonly align 32 captures(none) %1, i32 noundef %2, i32 noundef %3, ptr addrspace(4) noundef readonly align 8 captures(none) %4) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %8 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 12
  %9 = load i16, ptr addrspace(4) %8, align 4, !range !13, !invariant.load !14, !noundef !14
  %10 = zext nneg i16 %9 to i32
  %11 = mul i32 %6, %10
  %12 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %13 = add i32 %11, %12
  %14 = icmp slt i32 %13, %2
  br i1 %14, label %15, label %64

15:                                               ; preds = %5
  %16 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %17 = shl i32 %16, 4
  %18 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %19 = add i32 %17, %18
  %20 = icmp slt i32 %19, %3
  br i1 %20, label %21, label %64

21:                                               ; preds = %15
  %22 = sitofp i32 %19 to float
  %23 = load <8 x i32>, ptr addrspace(4) %0, align 32, !tbaa !15, !amdgpu.noclobber !14
  %24 = sitofp i32 %13 to float
  %25 = tail call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32.v8i32.v4i32(i32 7, float %24, float %22, <8 x i32> %23, <4 x i32> <i32 268480658, i32 16773120, i32 536870912, i32 1073741824>, i1 false, i32 0, i32 0)
  %26 = fpext <3 x float> %25 to <3 x double>
  %27 = load double, ptr addrspace(4) %4, align 8, !tbaa !16, !amdgpu.noclobber !14
  %28 = insertelement <3 x double> poison, double %27, i64 0
  %29 = shufflevector <3 x double> %28, <3 x double> poison, <3 x i32> zeroinitializer
  %30 = tail call <3 x double> @llvm.fmuladd.v3f64(<3 x double> %26, <3 x double> %29, <3 x double> zeroinitializer)
  %31 = add nsw i32 %13, 1
  %32 = sitofp i32 %31 to float
  %33 = tail call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32.v8i32.v4i32(i32 7, float %32, float %22, <8 x i32> %23, <4 x i32> <i32 268480658, i32 16773120, i32 536870912, i32 1073741824>, i1 false, i32 0, i32 0)
  %34 = fpext <3 x float> %33 to <3 x double>
  %35 = getelementptr inbounds nuw i8, ptr addrspace(4) %4, i64 8
  %36 = load double, ptr addrspace(4) %35, align 8, !tbaa !16, !amdgpu.noclobber !14
  %37 = insertelement <3 x double> poison, double %36, i64 0
  %38 = shufflevector <3 x double> %37, <3 x double> poison, <3 x i32> zeroinitializer
  %39 = tail call <3 x double> @llvm.fmuladd.v3f64(<3 x double> %34, <3 x double> %38, <3 x double> %30)
  %40 = add nsw i32 %13, 2
  %41 = sitofp i32 %40 to float
  %42 = tail call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32.v8i32.v4i32(i32 7, float %41, float %22, <8 x i32> %23, <4 x i32> <i32 268480658, i32 16773120, i32 536870912, i32 1073741824>, i1 false, i32 0, i32 0)
  %43 = fpext <3 x float> %42 to <3 x double>
  %44 = getelementptr inbounds nuw i8, ptr addrspace(4) %4, i64 16
  %45 = load double, ptr addrspace(4) %44, align 8, !tbaa !16, !amdgpu.noclobber !14
  %46 = insertelement <3 x double> poison, double %45, i64 0
  %47 = shufflevector <3 x double> %46, <3 x double> poison, <3 x i32> zeroinitializer
  %48 = tail call <3 x double> @llvm.fmuladd.v3f64(<3 x double> %43, <3 x double> %47, <3 x double> %39)
  %49 = tail call i32 asm "v_bfi_b32 $0, $1, $2, $3", "=v,v,v,v"(i32 %13, i32 %2, i32 %3) #6, !srcloc !18
  %50 = extractelement <3 x double> %48, i64 0
  %51 = fptrunc double %50 to float
  %52 = insertelement <4 x float> poison, float %51, i64 0
  %53 = extractelement <3 x double> %48, i64 1
  %54 = fptrunc double %53 to float
  %55 = tail call float @llvm.log.f32(float %54)
  %56 = insertelement <4 x float> %52, float %55, i64 1
  %57 = extractelement <3 x double> %48, i64 2
  %58 = fptrunc double %57 to float
  %59 = tail call float @llvm.exp.f32(float %58)
  %60 = insertelement <4 x float> %56, float %59, i64 2
  %61 = tail call float @llvm.ldexp.f32.i32(float %24, i32 %49)
  %62 = insertelement <4 x float> %60, float %61, i64 3
  %63 = load <8 x i32>, ptr addrspace(4) %1, align 32, !tbaa !15, !amdgpu.noclobber !14
  tail call void @llvm.amdgcn.image.store.2d.v4f32.i32.v8i32(<4 x float> noundef %62, i32 noundef 15, i32 noundef %13, i32 noundef %19, <8 x i32> noundef %63, i32 noundef 0, i32 noundef 0) #7
  br label %64

64:                                               ; preds = %5, %15, %21
  ret void
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define protected void @__clang_ocl_kern_imp_blur(ptr addrspace(4) noundef readonly align 32 captures(none) %0, ptr addrspace(4) noundef readonly align 32 captures(none) %1, i32 noundef %2, i32 noundef %3, ptr addrspace(4) noundef readonly align 8 captures(none) %4) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %8 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 12
  %9 = load i16, ptr addrspace(4) %8, align 4, !range !13, !invariant.load !14, !noundef !14
  %10 = zext nneg i16 %9 to i32
  %11 = mul i32 %6, %10
  %12 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %13 = add i32 %11, %12
  %14 = icmp slt i32 %13, %2
  br i1 %14, label %15, label %64

15:                                               ; preds = %5
  %16 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %17 = shl i32 %16, 4
  %18 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %19 = add i32 %17, %18
  %20 = icmp slt i32 %19, %3
  br i1 %20, label %21, label %64

21:                                               ; preds = %15
  %22 = sitofp i32 %19 to float
  %23 = load <8 x i32>, ptr addrspace(4) %0, align 32, !tbaa !15
  %24 = sitofp i32 %13 to float
  %25 = tail call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32.v8i32.v4i32(i32 7, float %24, float %22, <8 x i32> %23, <4 x i32> <i32 268480658, i32 16773120, i32 536870912, i32 1073741824>, i1 false, i32 0, i32 0)
  %26 = fpext <3 x float> %25 to <3 x double>
  %27 = load double, ptr addrspace(4) %4, align 8, !tbaa !16
  %28 = insertelement <3 x double> poison, double %27, i64 0
  %29 = shufflevector <3 x double> %28, <3 x double> poison, <3 x i32> zeroinitializer
  %30 = tail call <3 x double> @llvm.fmuladd.v3f64(<3 x double> %26, <3 x double> %29, <3 x double> zeroinitializer)
  %31 = add nsw i32 %13, 1
  %32 = sitofp i32 %31 to float
  %33 = tail call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32.v8i32.v4i32(i32 7, float %32, float %22, <8 x i32> %23, <4 x i32> <i32 268480658, i32 16773120, i32 536870912, i32 1073741824>, i1 false, i32 0, i32 0)
  %34 = fpext <3 x float> %33 to <3 x double>
  %35 = getelementptr inbounds nuw i8, ptr addrspace(4) %4, i64 8
  %36 = load double, ptr addrspace(4) %35, align 8, !tbaa !16
  %37 = insertelement <3 x double> poison, double %36, i64 0
  %38 = shufflevector <3 x double> %37, <3 x double> poison, <3 x i32> zeroinitializer
  %39 = tail call <3 x double> @llvm.fmuladd.v3f64(<3 x double> %34, <3 x double> %38, <3 x double> %30)
  %40 = add nsw i32 %13, 2
  %41 = sitofp i32 %40 to float
  %42 = tail call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32.v8i32.v4i32(i32 7, float %41, float %22, <8 x i32> %23, <4 x i32> <i32 268480658, i32 16773120, i32 536870912, i32 1073741824>, i1 false, i32 0, i32 0)
  %43 = fpext <3 x float> %42 to <3 x double>
  %44 = getelementptr inbounds nuw i8, ptr addrspace(4) %4, i64 16
  %45 = load double, ptr addrspace(4) %44, align 8, !tbaa !16
  %46 = insertelement <3 x double> poison, double %45, i64 0
  %47 = shufflevector <3 x double> %46, <3 x double> poison, <3 x i32> zeroinitializer
  %48 = tail call <3 x double> @llvm.fmuladd.v3f64(<3 x double> %43, <3 x double> %47, <3 x double> %39)
  %49 = tail call i32 asm "v_bfi_b32 $0, $1, $2, $3", "=v,v,v,v"(i32 %13, i32 %2, i32 %3) #6, !srcloc !18
  %50 = extractelement <3 x double> %48, i64 0
  %51 = fptrunc double %50 to float
  %52 = insertelement <4 x float> poison, float %51, i64 0
  %53 = extractelement <3 x double> %48, i64 1
  %54 = fptrunc double %53 to float
  %55 = tail call float @llvm.log.f32(float %54)
  %56 = insertelement <4 x float> %52, float %55, i64 1
  %57 = extractelement <3 x double> %48, i64 2
  %58 = fptrunc double %57 to float
  %59 = tail call float @llvm.exp.f32(float %58)
  %60 = insertelement <4 x float> %56, float %59, i64 2
  %61 = tail call float @llvm.ldexp.f32.i32(float %24, i32 %49)
  %62 = insertelement <4 x float> %60, float %61, i64 3
  %63 = load <8 x i32>, ptr addrspace(4) %1, align 32, !tbaa !15
  tail call void @llvm.amdgcn.image.store.2d.v4f32.i32.v8i32(<4 x float> noundef %62, i32 noundef 15, i32 noundef %13, i32 noundef %19, <8 x i32> noundef %63, i32 noundef 0, i32 noundef 0) #7
  br label %64

64:                                               ; preds = %5, %15, %21
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <3 x double> @llvm.fmuladd.v3f64(<3 x double>, <3 x double>, <3 x double>) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(write)
declare void @llvm.amdgcn.image.store.2d.v4f32.i32.v8i32(<4 x float>, i32 immarg, i32, i32, <8 x i32>, i32 immarg, i32 immarg) #4

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.log.f32(float) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.ldexp.f32.i32(float, i32) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(read)
declare <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32.v8i32.v4i32(i32 immarg, float, float, <8 x i32>, <4 x i32>, i1 immarg, i32 immarg, i32 immarg) #5

attributes #0 = { convergent norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(write) }
attributes #5 = { nocallback nofree nosync nounwind willreturn memory(read) }
attributes #6 = { convergent nounwind memory(none) }
attributes #7 = { convergent nounwind }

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
!8 = !{i32 2, i32 2, i32 0, i32 0, i32 2}
!9 = !{!"none", !"none", !"none", !"none", !"none"}
!10 = !{!"int8*", !"int8*", !"int", !"int", !"double*"}
!11 = !{!"int __attribute__((ext_vector_type(8)))*", !"int __attribute__((ext_vector_type(8)))*", !"int", !"int", !"double*"}
!12 = !{!"const", !"const", !"", !"", !"const"}
!13 = !{i16 1, i16 1025}
!14 = !{}
!15 = !{!6, !6, i64 0}
!16 = !{!17, !17, i64 0}
!17 = !{!"double", !6, i64 0}
!18 = !{i64 2792}

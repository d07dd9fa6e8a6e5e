#![no_std]
#![feature(abi_gpu_kernel, stdarch_amdgpu)]

#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn scale(values: *mut f32, factor: f32) {
    let index = core::arch::amdgpu::workitem_id_x() as usize;
    unsafe { *values.add(index) *= factor };
}

export fn scale(values: [*]addrspace(.global) f32, factor: f32) callconv(.kernel) void {
    values[@workItemId(0)] *= factor;
}

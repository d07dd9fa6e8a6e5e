kernel void plain(global int *out) { *out = 1; }

// So many edges lead to its end that the long ones are not laid out.
kernel void exits(global volatile int *flags) {
#pragma unroll
  for (int k = 0; k < 100; k++)
    if (flags[k])
      return;
  flags[0] = 1;
}

kernel void hostile(global int *data) {
  int lane = get_local_id(0);
  int total = 0; // </script><script>document.title = 1</script>
  while (lane > 1) {
    total += data[lane] * 12345;
    lane >>= 1;
  }
#pragma unroll
  for (int k = 0; k < 400; k++)
    data[k * 64] = total ^ k;
}

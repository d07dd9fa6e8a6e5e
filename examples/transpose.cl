__attribute__((reqd_work_group_size(32, 32, 1)))
kernel void transpose(global float* out, global const float* in, int n) {
  local float tile[32][32], padded[32][33];
  int x = get_local_id(0), y = get_local_id(1);
  int row = 32 * get_group_id(1), column = 32 * get_group_id(0);
  float straight = in[(row + y) * n + column + x];
  float across = in[(column + x) * n + row + y];
  tile[y][x] = straight;
  padded[y][x] = across;
  barrier(CLK_LOCAL_MEM_FENCE);
  float conflicting = tile[x][y];
  float clear = padded[x][y];
  out[(column + y) * n + row + x] = conflicting + clear;
}

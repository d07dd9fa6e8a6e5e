// Each check finds its planted faults at their source lines, and is silent on their mended forms.
// RUN: %python %S/Inputs/planted.py %s %t gfx942 gfx1100 gfx1201
// RUN: not swell run k.so --kernel k --grid 1 --block 1 --sanitize=racing 2>&1 | FileCheck %s
// CHECK: there is no check 'racing'; choose from races, unwritten, barriers and all
#define KERNEL(name) kernel void name(global uint *data, global uint *flags)
#define ITEM ((uint)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
#define ID ((uint)get_global_id(0))
#define BARRIER() __builtin_amdgcn_s_barrier()
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

KERNEL(overrun) {
  data[ID * 2 + 2] = 0; // fault: lane \d+: 4-byte store out of bounds .* offset 2048 of argument 0
}

KERNEL(lds_race) {
  local uint tile[128];
  ((volatile local uint *)tile)[ITEM] = 0;
  SYNC();
  tile[ITEM] = data[ID]; // fault: this store races at LDS address 0x\w+ with a load by wave
  data[ID] = tile[127 - ITEM]; // after
}

KERNEL(lds_in_order) {
  local uint tile[128];
  tile[ITEM] = data[ID];
  SYNC();
  data[ID] = tile[127 - ITEM];
}

KERNEL(race_of_groups) {
  uint other = data[ID ^ 128]; // fault: load races at .* of argument 0.* with a store by work-group 0
  data[ID] = other + 1; // after
}

KERNEL(race_of_waves) {
  uint other = data[ID ^ 64]; // fault: load races at .* with a store by wave 0.*no barrier
  data[ID] = other + 1; // after
}

KERNEL(waves_in_order) {
  uint other = data[ID ^ 64];
  SYNC();
  data[ID] = other + 1;
}

KERNEL(race_of_lanes) {
  flags[GROUP] = ITEM + 1; // fault: lane 1: this store races .* one instruction stores both values
}

KERNEL(race_on_a_byte) {
  uint word = ITEM == 0 ? data[300] : 0; // after
  if (ID == 200)
    ((global uchar *)data)[1202] = 77; // fault: offset 1202 of argument 0
  data[ID] = word;
}

KERNEL(bytes_apart) {
  ((global uchar *)data)[ITEM * 2 + GROUP] = ID;
}

KERNEL(one_value_from_all) {
  flags[0] = 1;
}

KERNEL(reset_beside_atomics) {
  if (ID == 0)
    flags[0] = 5; // after
  if (GROUP == 1)
    __scoped_atomic_fetch_add(flags, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE); // fault: no atomic orders
}

KERNEL(compare_and_swap_loop) {
  __scoped_atomic_fetch_nand(flags, ID, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

KERNEL(message) {
  if (ID == 128) {
    data[0] = 42;
    __scoped_atomic_store_n(flags, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
  } else if (ID == 0) {
    while (__scoped_atomic_load_n(flags, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) == 0) {
    }
    data[1] = data[0];
  }
}

KERNEL(lock) {
  if (ITEM % 64 != 0)
    return;
  while (__scoped_atomic_exchange_n(flags, 1, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) != 0) {
  }
  data[0] += ID;
  __scoped_atomic_store_n(flags, 0, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}

KERNEL(unwritten_lds) {
  local uint tile[129];
  tile[ITEM] = ID;
  SYNC();
  uint next = tile[ITEM + 1]; // after
  data[ID] = next * 3; // fault: the value stored depends on a read of LDS address 0x200
}

KERNEL(unwritten_array) {
  volatile uint table[8];
  table[0] = ID;
  uint entry = table[data[ID] % 8]; // after
  data[ID] = entry; // fault: depends on a read of scratch
}

KERNEL(lanes_miss_a_barrier) {
  if (ITEM < 20)
    BARRIER(); // fault: lane 20: this lane misses a barrier
  data[ID] = 0;
}

KERNEL(later_waves_miss_a_barrier) {
  if (ITEM < 64)
    BARRIER(); // fault: ended without reaching this barrier, at which wave 0 waits
  data[ID] = 0;
}

KERNEL(earlier_waves_miss_a_barrier) {
  if (ITEM < 64)
    return;
  BARRIER(); // fault: wave 0 ended without reaching this barrier
  data[ID] = 0;
}

KERNEL(two_barriers) {
  for (uint round = 0; round < data[511] % 2 + 1 + ITEM / 64; ++round)
    BARRIER(); // fault: the wave reaches this barrier, and wave 0 waits at another
  data[ID] = 0;
  BARRIER(); // after
}

KERNEL(barrier_for_one_group) {
  if (GROUP == 0)
    BARRIER();
  data[ID] = 0;
}

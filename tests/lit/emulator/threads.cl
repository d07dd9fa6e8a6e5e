// Threads, and the host's vector unit, change no result; a seed changes only the order.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %root/scripts/opencl-to-ir %s -o k.ll && swell compile k.ll
// RUN: %python %S/Inputs/threads.py
// With no room for another thread's stack, one thread does the work.
// RUN: %if !asan %{ ulimit -s 8000000 -v 4000000 && swell run k.hsaco -j2 --kernel apart --grid 256 --block 64 --arg data.npy --arg other.npy %}
#define KERNEL(name) kernel void name(global uint *data, global uint *other)
#define GROUP ((uint)get_group_id(0))
#define ID ((uint)get_global_id(0))
#define LATE (get_num_groups(0) - 20)

// Enough work for other threads to join.
static uint mix(uint x) {
  for (uint round = 0; round < 40; ++round)
    x = (x ^ x >> 13) * 0x9e3779b1 + round;
  return x;
}

KERNEL(apart) { other[ID] = mix(data[ID]); }
KERNEL(in_place) { data[ID] = mix(data[ID]); }
KERNEL(bytes_apart) { ((global uchar *)data)[get_local_id(0) * get_num_groups(0) + GROUP] = mix(ID); }
KERNEL(last_store_wins) { data[mix(ID) % 1000] = ID; }
KERNEL(reads_an_earlier_group) { data[ID] = mix(data[ID < 64 ? ID : ID - 64]); }
KERNEL(reads_a_later_group) { data[ID] = mix(data[(ID + 64 * 7) % get_global_size(0)]); }
KERNEL(scalar_read_of_a_store) { data[ID] = mix(ID + ((constant uint *)(ulong)data)[GROUP * 32]); }
KERNEL(tickets) { data[ID] = mix(atomic_inc(other)); }
KERNEL(late_tickets) { data[ID] = mix(ID) + (GROUP > LATE ? atomic_inc(other) : 0); }

KERNEL(late_store_to_what_all_read) {
  data[ID] = mix(other[ID % 7]);
  if (GROUP > LATE)
    other[ID % 7] = GROUP;
}

KERNEL(late_faults) { data[GROUP > LATE ? ID + get_global_size(0) : ID] = mix(ID); }

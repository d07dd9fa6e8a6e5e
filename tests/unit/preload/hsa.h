// A small client of HSA. It declares the interface afresh, from the specification, and shares no
// definition with the library.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>
#include <thread>

#include <gtest/gtest.h>

namespace swell::test {

struct Handle {
  uint64_t value = 0;
};

struct HsaQueue {
  uint32_t type;
  uint32_t features;
  std::array<uint64_t, 8>* packets;
  Handle doorbell;
  uint32_t size;
};

extern "C" {
int hsa_init();
int hsa_iterate_agents(int (*)(Handle, void*), void*);
int hsa_agent_get_info(Handle, int, void*);
int hsa_amd_agent_iterate_memory_pools(Handle, int (*)(Handle, void*), void*);
int hsa_amd_memory_pool_allocate(Handle, size_t, uint32_t, void**);
int hsa_amd_memory_pool_free(void*);
int hsa_amd_memory_lock(void*, size_t, Handle*, int, void**);
int hsa_amd_memory_unlock(void*);
int hsa_amd_memory_async_copy(void*, Handle, const void*, Handle, size_t, uint32_t, const Handle*,
                              Handle);
int hsa_signal_create(int64_t, uint32_t, const Handle*, Handle*);
int hsa_signal_destroy(Handle);
int64_t hsa_signal_load_scacquire(Handle);
void hsa_signal_store_screlease(Handle, int64_t);
int64_t hsa_signal_wait_scacquire(Handle, int, int64_t, uint64_t, int);
int hsa_amd_signal_async_handler(Handle, int, int64_t, bool (*)(int64_t, void*), void*);
int hsa_queue_create(Handle, uint32_t, uint32_t, void (*)(int, HsaQueue*, void*), void*, uint32_t,
                     uint32_t, HsaQueue**);
int hsa_queue_destroy(HsaQueue*);
uint64_t hsa_queue_add_write_index_screlease(HsaQueue*, uint64_t);
uint64_t hsa_queue_load_read_index_scacquire(HsaQueue*);
int hsa_code_object_reader_create_from_memory(const void*, size_t, Handle*);
int hsa_code_object_reader_destroy(Handle);
int hsa_executable_create_alt(int, int, const char*, Handle*);
int hsa_executable_load_agent_code_object(Handle, Handle, Handle, const char*, Handle*);
int hsa_executable_freeze(Handle, const char*);
int hsa_executable_destroy(Handle);
int hsa_executable_get_symbol_by_name(Handle, const char*, const Handle*, Handle*);
int hsa_executable_symbol_get_info(Handle, int, void*);
int hsa_ext_image_create();
}

/// Each visit overwrites the last.
inline int keepHandle(Handle handle, void* result) {
  *static_cast<Handle*>(result) = handle;
  return 0;
}

inline Handle gpu() {
  Handle agent;
  EXPECT_EQ(hsa_init(), 0);
  EXPECT_EQ(hsa_iterate_agents(keepHandle, &agent), 0);
  return agent;
}

template <class T>
T* allocate(size_t count) {
  Handle pool;
  const auto keepFirst = [](Handle handle, void* result) { return keepHandle(handle, result) + 1; };
  EXPECT_EQ(hsa_amd_agent_iterate_memory_pools(gpu(), keepFirst, &pool), 1);
  void* start = nullptr;
  EXPECT_EQ(hsa_amd_memory_pool_allocate(pool, count * sizeof(T), 0, &start), 0);
  return static_cast<T*>(start);
}

struct TestSignal : Handle {
  explicit TestSignal(int64_t first = 1) {
    gpu();
    EXPECT_EQ(hsa_signal_create(first, 0, nullptr, this), 0);
  }
  TestSignal(const TestSignal&) = delete;
  ~TestSignal() { EXPECT_EQ(hsa_signal_destroy(*this), 0); }

  /// Until it is zero.
  int64_t wait(uint64_t nanoseconds = UINT64_MAX) const {
    return hsa_signal_wait_scacquire(*this, 0, 0, nanoseconds, 0);
  }
};

class TestExecutable {
public:
  explicit TestExecutable(const std::string& code) {
    Handle reader;
    const Handle agent = gpu();
    EXPECT_EQ(hsa_code_object_reader_create_from_memory(code.data(), code.size(), &reader), 0);
    EXPECT_EQ(hsa_executable_create_alt(1, 0, nullptr, &handle_), 0);
    status = hsa_executable_load_agent_code_object(handle_, agent, reader, nullptr, nullptr);
    EXPECT_EQ(hsa_executable_freeze(handle_, nullptr), 0);
    EXPECT_EQ(hsa_code_object_reader_destroy(reader), 0);
  }
  TestExecutable(const TestExecutable&) = delete;
  ~TestExecutable() { EXPECT_EQ(hsa_executable_destroy(handle_), 0); }

  uint64_t descriptor(const std::string& kernel) const {
    constexpr int kKernelObject = 22;
    Handle symbol;
    uint64_t address = 0;
    EXPECT_EQ(
        hsa_executable_get_symbol_by_name(handle_, (kernel + ".kd").c_str(), nullptr, &symbol), 0);
    EXPECT_EQ(hsa_executable_symbol_get_info(symbol, kKernelObject, &address), 0);
    return address;
  }

  int status;

private:
  Handle handle_;
};

class TestQueue {
public:
  TestQueue() {
    const auto onError = [](int status, HsaQueue*, void* self) {
      static_cast<TestQueue*>(self)->error = status;
    };
    EXPECT_EQ(hsa_queue_create(gpu(), 64, 0, onError, this, 0, 0, &queue_), 0);
  }
  TestQueue(const TestQueue&) = delete;
  ~TestQueue() { EXPECT_EQ(hsa_queue_destroy(queue_), 0); }

  void launch(uint64_t kernel, uint64_t workItems, uint64_t block, const void* arguments,
              Handle done = {}) {
    constexpr uint64_t kOneDimensionalDispatch = 0x1'0002;
    submit({kOneDimensionalDispatch | block << 32 | uint64_t{1} << 48, 1 | workItems << 32,
            1 | uint64_t{1} << 32, 0, kernel, reinterpret_cast<uintptr_t>(arguments), 0,
            done.value});
  }

  void barrier(Handle dependency) {
    constexpr uint64_t kBarrierAnd = 3;
    submit({kBarrierAnd, 0, dependency.value});
  }

  std::atomic<int> error = 0;

private:
  void submit(const std::array<uint64_t, 8>& packet) {
    const uint64_t index = hsa_queue_add_write_index_screlease(queue_, 1);
    while (index - hsa_queue_load_read_index_scacquire(queue_) >= queue_->size)
      std::this_thread::yield();
    auto* slot = reinterpret_cast<uint32_t*>(&queue_->packets[index % queue_->size]);
    std::memcpy(slot + 1, reinterpret_cast<const char*>(&packet) + 4, sizeof packet - 4);
    std::atomic_ref(*slot).store(static_cast<uint32_t>(packet[0]));
    hsa_signal_store_screlease(queue_->doorbell, static_cast<int64_t>(index));
  }

  HsaQueue* queue_ = nullptr;
};

} // namespace swell::test

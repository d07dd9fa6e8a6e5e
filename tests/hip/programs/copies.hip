// Copies and fills of every shape, size and alignment, with pageable and registered memory.
#include "check.h"

#include <algorithm>
#include <cstring>

using Bytes = std::vector<unsigned char>;

Bytes randomBytes(size_t size, unsigned seed) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i)
    bytes[i] = noise(i + seed);
  return bytes;
}

void linear() {
  for (const size_t size : {1, 3, 16, 17, 4095, 16385, (1 << 20) + 5, 5 << 20}) {
    for (const size_t skew : {0, 1, 4}) {
      const Bytes source = randomBytes(size + skew, size);
      DeviceArray<unsigned char> first(size + skew), second(size + 16);
      HIP(hipMemcpy(first.data() + skew, source.data() + skew, size, hipMemcpyHostToDevice));
      HIP(hipMemcpy(second.data() + 16, first.data() + skew, size, hipMemcpyDeviceToDevice));
      Bytes want(16);
      want.insert(want.end(), source.begin() + skew, source.end());
      EXPECT(second.read() == want);

      HIP(hipMemset(second.data() + skew, 0x5a, size));
      std::fill_n(want.begin() + skew, size, 0x5a);
      EXPECT(second.read() == want);
    }
  }
  DeviceArray<unsigned> words(1001);
  HIP(hipMemsetD32(words.data(), 0x01020304, 1001));
  HIP(hipMemsetD16(words.data(), 0xabcd, 3));
  std::vector<unsigned> want(1001, 0x01020304);
  want[0] = 0xabcdabcd;
  want[1] = 0x0102abcd;
  EXPECT(words.read() == want);
}

void pitched(size_t width) {
  constexpr size_t height = 9, depth = 5;
  const hipExtent extent = make_hipExtent(width, height, depth);
  Bytes source = randomBytes(width * height * depth, 7), result(source.size());
  hipPitchedPtr first, second;
  HIP(hipMalloc3D(&first, extent));
  HIP(hipMalloc3D(&second, extent));
  const auto copy = [&](hipPitchedPtr to, hipPitchedPtr from, hipMemcpyKind kind) {
    hipMemcpy3DParms parameters = {};
    parameters.dstPtr = to;
    parameters.srcPtr = from;
    parameters.extent = extent;
    parameters.kind = kind;
    HIP(hipMemcpy3D(&parameters));
  };
  const hipPitchedPtr onHost = make_hipPitchedPtr(result.data(), width, width, height);
  copy(first, make_hipPitchedPtr(source.data(), width, width, height), hipMemcpyHostToDevice);
  copy(second, first, hipMemcpyDeviceToDevice);
  copy(onHost, second, hipMemcpyDeviceToHost);
  EXPECT(result == source);

  HIP(hipMemset2D(second.ptr, second.pitch, 0x11, width - 2, height - 1));
  HIP(hipMemcpy2D(result.data(), width, second.ptr, second.pitch, width, height,
                  hipMemcpyDeviceToHost));
  for (size_t y = 0; y + 1 < height; ++y)
    std::memset(&source[y * width], 0x11, width - 2);
  EXPECT(result == source);

  HIP(hipMemset3D(first, 0x22, extent));
  copy(onHost, first, hipMemcpyDeviceToHost);
  EXPECT(result == Bytes(source.size(), 0x22));
  HIP(hipFree(first.ptr));
  HIP(hipFree(second.ptr));
}

__global__ void increment(int* values) {
  ++values[threadIdx.x];
}

void registered() {
  // Both parts are in one page, and so is the pageable memory that a copy then pins.
  std::vector<int> values(192, 4);
  for (const int part : {0, 64})
    HIP(hipHostRegister(&values[part], 64 * sizeof(int), hipHostRegisterMapped));
  DeviceArray<int> device(64);
  HIP(hipMemcpy(&values[128], device.data(), device.bytes(), hipMemcpyDeviceToHost));
  HIP(hipHostUnregister(&values[0]));
  int* mapped = nullptr;
  HIP(hipHostGetDevicePointer(reinterpret_cast<void**>(&mapped), &values[64], 0));
  increment<<<1, 64>>>(mapped);
  HIP(hipDeviceSynchronize());
  HIP(hipHostUnregister(&values[64]));
  EXPECT(values[63] == 4 && values[64] == 5 && values[127] == 5 && values[128] == 0);

  hipPointerAttribute_t attributes;
  HIP(hipPointerGetAttributes(&attributes, device.data() + 3));
  EXPECT(attributes.type == hipMemoryTypeDevice);
}

int main() {
  linear();
  for (const size_t width : {7, 36, 256})
    pitched(width);
  registered();

  size_t available = 0, total = 0;
  HIP(hipMemGetInfo(&available, &total));
  EXPECT(available > 0 && available <= total);
  void* huge = nullptr;
  EXPECT(hipMalloc(&huge, 2 * total) == hipErrorOutOfMemory);
  return pass();
}

// Takes the place of csmith's own header, so that one source is both a kernel and a host program.
// On the host it also counts the basic blocks that run.
#pragma once

#include <float.h>
#include <limits.h>
#include <stdint.h>

#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define fabsf __builtin_fabsf
#define fabs __builtin_fabs
#define ldexpf __builtin_ldexpf
#define ldexp __builtin_ldexp
#include <safe_math.h>

static uint64_t crc32_context;
static uint64_t checksum;

static void platform_main_begin(void) {}
static void crc32_gentab(void) {}

static void transparent_crc(uint64_t value, const char* name, int prints) {
  crc32_context = (crc32_context ^ value) * 0x9e3779b97f4a7c15;
  crc32_context ^= crc32_context >> 29;
}

static void platform_main_end(uint64_t result, int prints) {
  checksum = result;
}

static int program(void);

#ifdef __AMDGCN__
__attribute__((amdgpu_kernel)) void test(__attribute__((address_space(1))) uint64_t* out) {
  program();
  *out = checksum;
}
#else
int printf(const char* format, ...);
void exit(int status);

__attribute__((no_sanitize("coverage"))) void __sanitizer_cov_trace_pc(void) {
  static uint64_t blocks;
  if (++blocks > MOST_BLOCKS)
    exit(TOO_LONG);
}

int main(void) {
  program();
  printf("%lu\n", checksum);
}
#endif

#define main program
#define printf(...)

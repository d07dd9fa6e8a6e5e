// HSA spells each atomic operation once for each memory order. All are sequentially consistent
// here, so the other spellings are aliases of the relaxed one.
#pragma once

#define SWELL_ALIAS(name, order)                                                                   \
  SWELL_EXPORT decltype(name##_relaxed) name##_##order __attribute__((alias(#name "_relaxed")))

#define SWELL_LOAD_ORDERS(name)                                                                    \
  SWELL_ALIAS(name, acquire);                                                                      \
  SWELL_ALIAS(name, scacquire)

#define SWELL_STORE_ORDERS(name)                                                                   \
  SWELL_ALIAS(name, release);                                                                      \
  SWELL_ALIAS(name, screlease)

#define SWELL_ALL_ORDERS(name)                                                                     \
  SWELL_LOAD_ORDERS(name);                                                                         \
  SWELL_STORE_ORDERS(name);                                                                        \
  SWELL_ALIAS(name, acq_rel);                                                                      \
  SWELL_ALIAS(name, scacq_screl)

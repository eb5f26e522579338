/*
 * Tells which Rust targets suit a C compiler and its flags: the closest first, then those that also
 * link and run. The answer is an error message, which every compiler can give, without a linker or
 * a C library, and whatever its flags. Where there is no answer, the file compiles.
 */

#if defined(__ARMEB__) || defined(__AARCH64EB__) || defined(__ANDROID__) || defined(__riscv_32e)
/* These have near namesakes below that would not link. */

#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#  if defined(__ARM_PCS_VFP) && !defined(__ARM_FP)
/* Rust's hard-float targets use an FPU. */
#  elif defined(__ARM_PCS_VFP) && !defined(__ARM_FEATURE_DSP)
#    error RUST_TARGETS=thumbv8m.main-none-eabihf
#  elif defined(__ARM_PCS_VFP) && __ARM_ARCH >= 8
#    error RUST_TARGETS=thumbv8m.main-none-eabihf,thumbv7em-none-eabihf
#  elif defined(__ARM_PCS_VFP)
#    error RUST_TARGETS=thumbv7em-none-eabihf
#  elif __ARM_ARCH >= 8 && __ARM_ARCH_ISA_THUMB == 2
#    error RUST_TARGETS=thumbv8m.main-none-eabi,thumbv7m-none-eabi,thumbv6m-none-eabi
#  elif __ARM_ARCH >= 8
#    error RUST_TARGETS=thumbv8m.base-none-eabi,thumbv6m-none-eabi
#  elif __ARM_ARCH == 7 && defined(__ARM_FEATURE_DSP)
#    error RUST_TARGETS=thumbv7em-none-eabi,thumbv7m-none-eabi,thumbv6m-none-eabi
#  elif __ARM_ARCH == 7
#    error RUST_TARGETS=thumbv7m-none-eabi,thumbv6m-none-eabi
#  else
#    error RUST_TARGETS=thumbv6m-none-eabi
#  endif

#elif defined(__linux__)
/* musl has no macro of its own, and any header of glibc defines __GLIBC__. */
#  include <limits.h>
#  if defined(__x86_64__) && defined(__LP64__) && defined(__GLIBC__)
#    error RUST_TARGETS=x86_64-unknown-linux-gnu
#  elif defined(__x86_64__) && defined(__LP64__)
#    error RUST_TARGETS=x86_64-unknown-linux-musl
#  elif defined(__aarch64__) && defined(__LP64__) && defined(__GLIBC__)
#    error RUST_TARGETS=aarch64-unknown-linux-gnu
#  elif defined(__aarch64__) && defined(__LP64__)
#    error RUST_TARGETS=aarch64-unknown-linux-musl
#  elif defined(__i386__) && defined(__GLIBC__)
#    error RUST_TARGETS=i686-unknown-linux-gnu
#  elif defined(__i386__)
#    error RUST_TARGETS=i686-unknown-linux-musl
#  elif defined(__ARM_ARCH_7A__) && defined(__ARM_PCS_VFP) && defined(__GLIBC__)
#    error RUST_TARGETS=armv7-unknown-linux-gnueabihf
#  elif defined(__ARM_ARCH_7A__) && defined(__ARM_PCS_VFP)
#    error RUST_TARGETS=armv7-unknown-linux-musleabihf
#  endif

#elif defined(__riscv_xlen) && __riscv_xlen == 32 && defined(__riscv_float_abi_single)
#  if defined(__riscv_div) && defined(__riscv_atomic) && defined(__riscv_compressed)
#    error RUST_TARGETS=riscv32imafc-unknown-none-elf
#  endif

#elif defined(__riscv_xlen) && __riscv_xlen == 32 && defined(__riscv_float_abi_soft)
#  if !defined(__riscv_div)
#    error RUST_TARGETS=riscv32i-unknown-none-elf
#  elif !defined(__riscv_compressed)
#    error RUST_TARGETS=riscv32im-unknown-none-elf
#  elif !defined(__riscv_atomic)
#    error RUST_TARGETS=riscv32imc-unknown-none-elf
#  else
#    error RUST_TARGETS=riscv32imac-unknown-none-elf,riscv32imc-unknown-none-elf
#  endif

#elif defined(__MINGW32__) && defined(__x86_64__)
#  error RUST_TARGETS=x86_64-pc-windows-gnu

#elif defined(_MSC_VER) && defined(_M_X64) && !defined(_M_ARM64EC)
#  error RUST_TARGETS=x86_64-pc-windows-msvc

#elif defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__) && defined(__aarch64__)
#  error RUST_TARGETS=aarch64-apple-darwin

#elif defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__) && defined(__x86_64__)
#  error RUST_TARGETS=x86_64-apple-darwin
#endif

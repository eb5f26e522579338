/* Starts newlib on any Cortex-M under QEMU, which loads the data in place. See board.flags. */
#include <stdint.h>

void _start(void);

static void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* CPACR: the FPU is off at first. */
    __asm__ volatile("dsb; isb");
#endif
    _start();
}

__attribute__((section(".vectors"))) const struct {
    uint32_t stack;
    void (*reset)(void);
} vectors = {0x20004000, reset};

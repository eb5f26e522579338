/* Measures a Cortex-M's stack: paints what is free, and later looks how much paint is left. */
#ifndef STACK_H
#define STACK_H

#include <stddef.h>
#include <stdint.h>

enum { PAINT = 0x25c3e187, PAINTED_WORDS = 8192 };
typedef volatile uint32_t *stack_mark;

__attribute__((always_inline)) static inline stack_mark paint_stack(void) {
    stack_mark top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (stack_mark word = top; word > top - PAINTED_WORDS;) *--word = PAINT;
    return top;
}

/* The most bytes that calls have taken since `top` was painted. */
__attribute__((always_inline)) static inline size_t stack_used(stack_mark top) {
    stack_mark word = top - PAINTED_WORDS;
    while (*word == PAINT) word++;
    return (size_t)(top - word) * sizeof *word;
}

#endif

/*
 * The whole firmware of a Cortex-M that predicts rows from a model in flash, scores itself, and
 * holds both against the host. It prints the bytes of stack that it took. The test writes emotions.h.
 */
#include <labelmeter.h>
#include <string.h>

#include "emotions.h"
#include "stack.h"

static uint8_t workspace[WORKSPACE_SIZE], memory[LABELMETER_MONITOR_SIZE(LABELS)];

__attribute__((noinline)) static int agrees_with_the_host(void) {
    const labelmeter_model *model;
    labelmeter_evaluator *evaluator;
    labelmeter_options options;
    labelmeter_examples input;
    float scores[LABELS];
    uint8_t predictions[LABELS];
    if (labelmeter_options_init(&options, sizeof options)) return 0;
    if (labelmeter_examples_init(&input, sizeof input)) return 0;
    options.families = LABELMETER_FAMILY_FIVE | LABELMETER_FAMILY_SETS;
    input.rows = 1, input.features = input.value_count = FEATURES;
    if (labelmeter_init(memory, sizeof memory, LABELS, &options, &evaluator)) return 0;
    if (labelmeter_model_open(model_bytes, sizeof model_bytes, &model)) return 0;

    for (size_t row = 0; row < ROWS; row++) {
        input.values = features + row * FEATURES;
        if (PREDICT(model, &input, workspace, sizeof workspace, scores, LABELS, predictions, LABELS, NULL)) return 0;
        if (labelmeter_update_predicted(evaluator, truth + row * LABELS, scores, predictions, 1)) return 0;
        if (memcmp(scores, host_scores + row * LABELS, sizeof scores)) return 0;
    }
    for (size_t index = 0; index < sizeof metrics / sizeof *metrics; index++) {
        double value;
        if (labelmeter_value(evaluator, metrics[index], &value)) return 0;
        if (memcmp(&value, &host_values[index], sizeof value)) return 0;
    }
    return 1;
}

extern char __stack[];
enum { WRITE = 4, EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023 };

static void semihost(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

/* No variable has a value to start with, so there is no RAM to prepare. */
void _start(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
    __asm__ volatile("dsb\n isb");
#endif
    const stack_mark mark = paint_stack();
    const int agrees = agrees_with_the_host();
    char digits[6], *first = digits + sizeof digits;
    *--first = 0;
    size_t bytes = stack_used(mark) + (size_t)(__stack - (const volatile char *)mark);
    for (; bytes > 0; bytes /= 10) *--first = (char)('0' + bytes % 10);
    semihost(WRITE, (uintptr_t)first);
    semihost(EXIT, agrees ? SUCCESS : FAILURE);
}

static void fault(void) { semihost(EXIT, FAILURE); }

__attribute__((section(".init"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {__stack, {_start, fault, fault}};

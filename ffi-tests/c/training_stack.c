/* Prints the bytes of stack that each learner takes to train: on one thread, and as one of two. */
#include "check.h"
#include "stack.h"

enum { ROWS = 50, FEATURES = 3, LABELS = 9 };

static float values[ROWS * FEATURES];
static uint8_t truth[ROWS * LABELS], workspace[1 << 18], bytes[1 << 12];

int main(void) {
    for (size_t cell = 0; cell < COUNT(values); cell++) values[cell] = (float)random_below(9);
    for (size_t cell = 0; cell < COUNT(truth); cell++) truth[cell] = (uint8_t)random_below(2);
    labelmeter_examples examples;
    labelmeter_train_options options;
    OK(labelmeter_examples_init(&examples, sizeof examples));
    OK(labelmeter_train_options_init(&options, sizeof options));
    examples.rows = ROWS, examples.features = FEATURES, examples.labels = LABELS;
    examples.values = values, examples.value_count = COUNT(values);
    examples.truth = truth, examples.truth_count = COUNT(truth);
    options.max_epochs = 3, options.max_model_size = 220;

    for (options.learner = 0; options.learner <= LABELMETER_LEARNER_LOGISTIC; options.learner++) {
        for (options.threads = 1; options.threads <= 2; options.threads++) {
            size_t size;
            const stack_mark mark = paint_stack();
            const labelmeter_status status =
                labelmeter_train(&options, &examples, workspace, sizeof workspace, bytes, sizeof bytes, &size, NULL);
            const unsigned long used = stack_used(mark);
            OK(status);
            printf("%lu%c", used, options.threads == 1 ? ' ' : '\n');
        }
    }
    return 0;
}

/* The sizes that the first release's callers pass. They stay valid however the structs grow. */
#include "check.h"

#define BY_WIDTH(with_32_bits, with_64_bits) (sizeof(void *) == 4 ? with_32_bits : with_64_bits)

#define describe_first_metric(info, size) labelmeter_describe_metric(0, info, size)

#define PINNED(type, init, first_size)                         \
    do {                                                       \
        type value;                                            \
        EXPECT(STRUCT_SIZE, init(&value, (first_size) - 1));   \
        OK(init(&value, first_size));                          \
        CHECK(value.size == (first_size));                     \
    } while (0)

int main(void) {
    PINNED(labelmeter_options, labelmeter_options_init, BY_WIDTH(104, 128));
    PINNED(labelmeter_batch, labelmeter_batch_init, BY_WIDTH(96, 168));
    PINNED(labelmeter_metric_info, describe_first_metric, BY_WIDTH(28, 40));
    PINNED(labelmeter_examples, labelmeter_examples_init, BY_WIDTH(44, 88));
    PINNED(labelmeter_train_options, labelmeter_train_options_init, BY_WIDTH(76, 104));
    return 0;
}

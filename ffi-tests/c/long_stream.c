/* Merges to just under 2^32 rows, then streams past that: no total may be 32 bits wide. */
#include <string.h>

#include "check.h"

enum { ROWS = 1 << 20, BATCHES = (1 << 12) + 1, STREAMED = 4 };

int main(void) {
    static uint8_t memory[2][LABELMETER_EVALUATOR_SIZE(2)], truth[ROWS][2];
    static int8_t scores[ROWS][2];
    for (size_t row = 0; row < ROWS; row++) {
        truth[row][0] = 1;
        memcpy(scores[row], row % 4 ? (int8_t[]){9, -9} : (int8_t[]){-9, 9}, 2);
    }
    labelmeter_evaluator *e, *one_batch;
    OK(labelmeter_init(memory[0], sizeof *memory, 2, NULL, &e));
    OK(labelmeter_init(memory[1], sizeof *memory, 2, NULL, &one_batch));
    OK(labelmeter_update_i8(one_batch, *truth, *scores, ROWS));
    for (int batch = 0; batch < BATCHES - STREAMED; batch++) OK(labelmeter_merge(e, one_batch));
    for (int batch = 0; batch < STREAMED; batch++) OK(labelmeter_update_i8(e, *truth, *scores, ROWS));

    for (uint32_t metric = LABELMETER_METRIC_HAMMING_LOSS; metric <= LABELMETER_METRIC_AVERAGE_PRECISION; metric++) {
        double value;
        uint64_t rows;
        OK(labelmeter_value(e, metric, &value));
        OK(labelmeter_counted(e, metric, 0, &rows));
        CHECK(value == (metric == LABELMETER_METRIC_AVERAGE_PRECISION ? 0.875 : 0.25));
        CHECK(rows == (uint64_t)ROWS * BATCHES);
    }
    return 0;
}

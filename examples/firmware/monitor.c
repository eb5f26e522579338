/*
 * Watches a quantised tagger in the field. It scores each inference against the truth, keeps the
 * metrics of the latest rows, and sends a snapshot of each block of rows for a server to merge.
 */
#include <labelmeter.h>
#include <stdio.h>
#include <stdlib.h>

enum { LABELS = 19, BLOCK_ROWS = 50, WINDOW_BLOCKS = 4, BLOCKS = 12 };

/* As tuned on a desktop, by `labelmeter evaluate --choose-thresholds`. */
static const double thresholds[LABELS] = {.50, .45, .50, .55, .50, .40, .50, .50, .60, .50,
                                          .45, .50, .50, .55, .50, .50, .40, .50, .50};

/* What this program reads of TensorFlow Lite Micro's TfLiteTensor. */
typedef struct {
    struct { int8_t *int8; } data;
    struct { float scale; int32_t zero_point; } params;
} tensor;

static int8_t arena[LABELS];
static tensor output = {{arena}, {1.0f / 256, -128}};

/* Stands in for Invoke() and for the source of truth. Its generated scores worsen with `age`. */
static void infer(uint8_t *truth, unsigned age) {
    static uint32_t random = 1;
    for (int label = 0; label < LABELS; label++) {
        random = random * 1664525 + 1013904223;
        truth[label] = random >> 30 == 0;
        const uint32_t margin = truth[label] ? 127 - 10 * age : 0;
        output.data.int8[label] = (int8_t)((int)((random >> 16 & 127) + margin) - 128);
    }
}

static void require(labelmeter_status status) {
    if (status != LABELMETER_OK) {
        puts(labelmeter_status_message(status));
        exit(1);
    }
}

/* Stands in for a radio. By the number, `labelmeter merge` drops repeats and reports gaps. */
static void send_block(labelmeter_window *window, unsigned number) {
    static uint8_t snapshot[LABELMETER_MONITOR_SNAPSHOT_SIZE(LABELS)];
    size_t length;
    require(labelmeter_window_save_block(window, snapshot, sizeof snapshot, &length));
    printf("device=tagger-1 seq=%u ", number);
    for (size_t index = 0; index < length; index++) printf("%02x", snapshot[index]);
    printf("\n");
}

/* Fixed point needs no %f, which newlib-nano leaves out. */
static void print(const labelmeter_evaluator *totals, const char *name, uint32_t metric, size_t at) {
    int64_t value;
    const labelmeter_status status = labelmeter_value_fixed(totals, metric, at, 10000, &value);
    if (status == LABELMETER_ERROR_UNDEFINED) {
        printf(" %s -", name);
        return;
    }
    require(status);
    printf(" %s %d.%04d", name, (int)value / 10000, (int)value % 10000);
}

int main(void) {
    labelmeter_options options;
    require(labelmeter_options_init(&options, sizeof options));
    options.families = LABELMETER_FAMILY_FIVE | LABELMETER_FAMILY_SETS;
    options.thresholds = thresholds;
    options.threshold_count = LABELS;
    options.scale = output.params.scale;
    options.zero_point = output.params.zero_point;

    static uint8_t memory[LABELMETER_MONITOR_WINDOW_SIZE(LABELS, WINDOW_BLOCKS)];
    labelmeter_window *window;
    const labelmeter_evaluator *totals;
    require(labelmeter_window_init(memory, sizeof memory, LABELS, &options, WINDOW_BLOCKS, &window));
    require(labelmeter_window_evaluator(window, &totals));

    for (unsigned block = 0; block < BLOCKS; block++) {
        require(labelmeter_window_advance(window));
        for (int row = 0; row < BLOCK_ROWS; row++) {
            uint8_t truth[LABELS];
            infer(truth, block);
            require(labelmeter_window_update_i8(window, truth, output.data.int8, 1));
        }
        send_block(window, block);
        printf("window:");
        print(totals, "macro F1", LABELMETER_METRIC_MACRO_F1, 0);
        print(totals, "ranking loss", LABELMETER_METRIC_RANKING_LOSS, 0);
        printf("\n");
    }
    for (unsigned label = 0; label < LABELS; label++) {
        printf("label %u:", label);
        print(totals, "precision", LABELMETER_METRIC_LABEL_PRECISION, label);
        print(totals, "recall", LABELMETER_METRIC_LABEL_RECALL, label);
        printf("\n");
    }
    return 0;
}

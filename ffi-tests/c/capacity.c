/* No call touches more of a buffer than it needs: here, a gigabyte more that would fault. */
#define _DEFAULT_SOURCE
#include <string.h>
#include <sys/mman.h>

#include "check.h"

enum { ROWS = 4, LABELS = 2, PAGE = 1 << 16, VAST = 1 << 30 };

/* VAST bytes, of which only the first `size` can be touched. Those are not zeros. */
static void *vast(size_t size) {
    size_t usable = (size / PAGE + 1) * PAGE;
    uint8_t *pages = mmap(NULL, usable + VAST, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages, usable, PROT_READ | PROT_WRITE) == 0);
    return memset(pages + usable - size, 0xA5, size);
}

static const uint8_t truth[ROWS * LABELS] = {1, 0, 1, 0, 0, 1, 0, 1};
static const float values[ROWS * LABELS] = {1, 0, 0.9f, 0.1f, 0, 1, 0.1f, 0.9f};

static void evaluate(void) {
    size_t size, saved;
    labelmeter_evaluator *e;
    OK(labelmeter_evaluator_size(LABELS, NULL, &size));
    OK(labelmeter_init(vast(size), VAST, LABELS, NULL, &e));
    OK(labelmeter_update_f32(e, truth, values, ROWS));
    OK(labelmeter_snapshot_size(e, &saved));
    void *snapshot = vast(saved);
    OK(labelmeter_save(e, snapshot, VAST, &saved));
    OK(labelmeter_load(vast(size), VAST, snapshot, saved, &e));
    double value;
    OK(labelmeter_value(e, LABELMETER_METRIC_AVERAGE_PRECISION, &value));
    CHECK(value == 1);
}

static void sort(void) {
    size_t size;
    labelmeter_batch batch = dense_batch(ROWS, LABELS, truth, LABELMETER_TYPE_F32, values);
    OK(labelmeter_sort_size(LABELS, NULL, &batch, &size));
    void *workspace = vast(size);
    OK(labelmeter_sort(workspace, VAST, LABELS, NULL, &batch, NULL));
    double value;
    OK(labelmeter_sorted_value(workspace, VAST, LABELMETER_METRIC_MICRO_ROC_AUC, 0, &value, NULL));
    CHECK(value == 1);
}

static void learn(void) {
    labelmeter_examples examples;
    OK(labelmeter_examples_init(&examples, sizeof examples));
    examples.rows = ROWS;
    examples.features = examples.labels = LABELS;
    examples.value_count = examples.truth_count = ROWS * LABELS;
    examples.values = values;
    examples.truth = truth;

    size_t work, size, grown;
    const labelmeter_model *model;
    OK(labelmeter_train_sizes(NULL, &examples, &work, &size));
    void *bytes = vast(size);
    OK(labelmeter_train(NULL, &examples, vast(work), VAST, bytes, VAST, &size, NULL));
    OK(labelmeter_model_open(bytes, VAST, &model));

    OK(labelmeter_model_size_with(model, &examples, &grown, NULL));
    OK(labelmeter_predict_workspace_size(model, 1, &work));
    bytes = memcpy(vast(grown), bytes, size);
    OK(labelmeter_model_open(bytes, VAST, &model));
    OK(labelmeter_model_add(bytes, VAST, &examples, vast(work), VAST, &size, NULL));
    CHECK(size == grown);

    uint8_t predictions[ROWS * LABELS];
    OK(labelmeter_predict_workspace_size(model, ROWS, &work));
    OK(labelmeter_predict(model, &examples, vast(work), VAST, NULL, 0, predictions, ROWS * LABELS, NULL));
    CHECK(memcmp(predictions, truth, sizeof truth) == 0);
}

/* Buffers that cannot be touched at all, each in a call that fails its last check. */
static void refuse(void) {
    const uint64_t counts[2] = {1, 9};
    EXPECT(INVALID_OPTION, labelmeter_estimate_propensities(counts, 2, 8, 0.55, 1.5, vast(0)));

    labelmeter_batch batch = dense_batch(ROWS, LABELS, truth, LABELMETER_TYPE_F32, values);
    size_t size;
    OK(labelmeter_sort_size(LABELS, NULL, &batch, &size));
    EXPECT(MEMORY_TOO_SMALL, labelmeter_sort(vast(0), size - 1, LABELS, NULL, &batch, NULL));

    labelmeter_evaluator *e;
    OK(labelmeter_evaluator_size(LABELS, NULL, &size));
    EXPECT(MEMORY_TOO_SMALL, labelmeter_init(vast(0), size - 1, LABELS, NULL, &e));
    OK(labelmeter_init(vast(size), size, LABELS, NULL, &e));
    OK(labelmeter_snapshot_size(e, &size));
    EXPECT(OUTPUT_TOO_SMALL, labelmeter_save(e, vast(0), size - 1, &size));
}

int main(void) {
    evaluate();
    sort();
    learn();
    refuse();
    return 0;
}

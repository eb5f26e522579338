/* Each kind of bad input gets its own status, tells where it lies, and changes nothing. */
#include <math.h>
#include <string.h>

#include "check.h"

enum { ROWS = 19, MOST_LABELS = 300 };

static uint8_t memory[1 << 16], truth[ROWS * MOST_LABELS];
static float scores[ROWS * MOST_LABELS];
static double wide_scores[ROWS * MOST_LABELS];
static int8_t quantised[ROWS * MOST_LABELS];
static labelmeter_evaluator *evaluator;

static struct snapshot {
    uint8_t bytes[1 << 13];
    size_t length;
} before, after;

static void take(struct snapshot *snapshot) {
    OK(labelmeter_save(evaluator, snapshot->bytes, sizeof snapshot->bytes, &snapshot->length));
}

static int unchanged(void) {
    take(&after);
    return after.length == before.length && !memcmp(after.bytes, before.bytes, before.length);
}

static int fault_is(size_t row, size_t column) {
    labelmeter_fault fault;
    OK(labelmeter_last_fault(evaluator, &fault));
    return fault.row == row && fault.column == column;
}

#define REFUSED_AT(error, row, column, call)                                                       \
    (EXPECT(error, call), CHECK(fault_is(row, column)), CHECK(unchanged()))
#define REFUSED(error, call) REFUSED_AT(error, SIZE_MAX, SIZE_MAX, call)

/* An evaluator that has totals to lose. */
static void start(size_t labels, const labelmeter_options *options) {
    OK(labelmeter_init(memory, sizeof memory, labels, options, &evaluator));
    take(&before);
    OK(labelmeter_update_f32(evaluator, truth, scores, ROWS));
    CHECK(!unchanged());
    take(&before);
}

static void bad_cell(size_t labels, size_t row, size_t label) {
    const size_t cell = row * labels + label;
    const labelmeter_batch wide = dense_batch(ROWS, labels, truth, LABELMETER_TYPE_F64, wide_scores);
    const uint8_t flag = truth[cell];
    const float score = scores[cell];

    wide_scores[cell] = scores[cell] = cell % 2 ? NAN : -NAN;
    REFUSED_AT(NAN_SCORE, row, label, labelmeter_update_f32(evaluator, truth, scores, ROWS));
    REFUSED_AT(NAN_SCORE, row, label, labelmeter_update(evaluator, &wide));
    wide_scores[cell] = scores[cell] = score;

    static const uint8_t bad_flags[] = {2, 128, LABELMETER_MISSING};
    for (size_t index = 0; index < COUNT(bad_flags); index++) {
        truth[cell] = bad_flags[index];
        REFUSED_AT(INVALID_TRUTH, row, label, labelmeter_update_f32(evaluator, truth, scores, ROWS));
        REFUSED_AT(INVALID_TRUTH, row, label,
                   labelmeter_update_i8(evaluator, truth, quantised, ROWS));
        REFUSED_AT(INVALID_TRUTH, row, label, labelmeter_update(evaluator, &wide));
    }
    truth[cell] = flag;
}

static void bad_cells(const labelmeter_options *options) {
    static const size_t widths[] = {1, 6, 14, 17, 33, 80, MOST_LABELS};
    for (size_t index = 0; index < COUNT(widths); index++) {
        const size_t labels = widths[index];
        start(labels, options);
        bad_cell(labels, 0, 0);
        bad_cell(labels, ROWS / 2, labels / 2);
        bad_cell(labels, ROWS - 1, labels - 1);
        OK(labelmeter_update_f32(evaluator, truth, scores, ROWS));
        CHECK(fault_is(SIZE_MAX, SIZE_MAX));
    }
}

static void bad_buffers(void) {
    start(6, NULL);
    REFUSED(NULL_POINTER, labelmeter_update_f32(evaluator, NULL, scores, 1));
    REFUSED(NULL_POINTER, labelmeter_update_f32(evaluator, truth, NULL, 1));
    REFUSED(NULL_POINTER, labelmeter_update_i8(evaluator, truth, NULL, 1));
    REFUSED(NULL_POINTER, labelmeter_update(evaluator, NULL));
    OK(labelmeter_update_f32(evaluator, NULL, NULL, 0));
    REFUSED(SIZE_OVERFLOW, labelmeter_update_f32(evaluator, truth, scores, SIZE_MAX / 2));
    REFUSED(SIZE_OVERFLOW, labelmeter_update_i8(evaluator, truth, quantised, SIZE_MAX / 6));

    const void *misaligned = (const char *)scores + 1;
    REFUSED(MISALIGNED, labelmeter_update_f32(evaluator, truth, misaligned, 1));
    labelmeter_batch batch = dense_batch(1, 6, truth, LABELMETER_TYPE_F32, misaligned);
    REFUSED(MISALIGNED, labelmeter_update(evaluator, &batch));

    const labelmeter_batch good = dense_batch(2, 6, truth, LABELMETER_TYPE_F32, scores);
#define REFUSED_WITH(error, change)                                                                \
    (batch = good, batch.change, REFUSED(error, labelmeter_update(evaluator, &batch)))
    REFUSED_WITH(STRUCT_SIZE, size = 0);
    REFUSED_WITH(UNKNOWN_OPTION, scores.element_type = 99);
    REFUSED_WITH(UNKNOWN_OPTION, truth.layout = 99);
    REFUSED_WITH(SHAPE_MISMATCH, scores.length = 11);
    REFUSED_WITH(STRIDE_TOO_SMALL, truth.stride = 5);
    REFUSED_WITH(NO_SCORES, scores.layout = LABELMETER_LAYOUT_NONE);
    REFUSED_WITH(NOT_WEIGHTED, weights = wide_scores);
}

/* Each refusal would overwrite the live evaluator, if it wrote anything. */
static void bad_init(void) {
    labelmeter_evaluator *other = NULL;
    size_t size;
    start(6, NULL);
    OK(labelmeter_evaluator_size(6, NULL, &size));
    REFUSED(MEMORY_TOO_SMALL, labelmeter_init(memory, size - 1, 6, NULL, &other));
    REFUSED(MEMORY_TOO_SMALL, labelmeter_init(memory, 0, 6, NULL, &other));
    REFUSED(NULL_POINTER, labelmeter_init(NULL, size, 6, NULL, &other));
    REFUSED(NULL_POINTER, labelmeter_init(memory, size, 6, NULL, NULL));
    REFUSED(SIZE_OVERFLOW, labelmeter_init(memory, SIZE_MAX, 6, NULL, &other));
    REFUSED(NO_LABELS, labelmeter_init(memory, size, 0, NULL, &other));
    REFUSED(TOO_MANY_LABELS, labelmeter_init(memory, size, LABELMETER_MAX_LABELS + 1, NULL, &other));
    REFUSED(TOO_MANY_LABELS, labelmeter_evaluator_size(SIZE_MAX, NULL, &size));

    labelmeter_options options;
#define BAD_OPTION(error, change)                                                                  \
    (options = default_options(), options.change,                                                  \
     REFUSED(error, labelmeter_init(memory, sizeof memory, 6, &options, &other)))
    BAD_OPTION(STRUCT_SIZE, size = 0);
    BAD_OPTION(STRUCT_SIZE, size += 8);
    BAD_OPTION(UNKNOWN_OPTION, convention = 99);
    BAD_OPTION(UNKNOWN_OPTION, ties = 256);
    BAD_OPTION(UNKNOWN_OPTION, zero_division = UINT32_MAX);
    BAD_OPTION(UNKNOWN_OPTION, families |= UINT32_C(1) << 31);
    BAD_OPTION(INVALID_OPTION, families = 0);
    BAD_OPTION(INVALID_OPTION, threshold = NAN);
    BAD_OPTION(INVALID_OPTION, scale = -1);
    BAD_OPTION(INVALID_OPTION, zero_point = 32768);
#ifdef MINIMAL
    BAD_OPTION(NOT_BUILT, convention = LABELMETER_CONVENTION_MULAN);
    BAD_OPTION(NOT_BUILT, ties = LABELMETER_TIES_BEST);
    BAD_OPTION(NOT_BUILT, families |= LABELMETER_FAMILY_SETS);
    BAD_OPTION(NOT_BUILT, predict_top = 1);
    BAD_OPTION(NOT_BUILT, weighted = 1);
#else
    BAD_OPTION(INVALID_OPTION, weighted = 2);
#endif
    CHECK(other == NULL);
}

static void bad_questions(void) {
    double value = -7;
    start(6, NULL);
    EXPECT(UNKNOWN_METRIC, labelmeter_value(evaluator, 0, &value));
    EXPECT(UNKNOWN_METRIC, labelmeter_value(evaluator, 0x10001, &value));
    EXPECT(FAMILY_NOT_ENABLED, labelmeter_value(evaluator, LABELMETER_METRIC_MICRO_F1, &value));
    EXPECT(WRONG_ARGUMENT, labelmeter_value_at(evaluator, LABELMETER_METRIC_COVERAGE, 1, &value));
    EXPECT(NULL_POINTER, labelmeter_value(evaluator, LABELMETER_METRIC_COVERAGE, NULL));
    OK(labelmeter_reset(evaluator));
    EXPECT(UNDEFINED, labelmeter_value(evaluator, LABELMETER_METRIC_COVERAGE, &value));
    CHECK(value == -7);
}

static void bad_handle(labelmeter_evaluator *handle, labelmeter_status wanted) {
    const labelmeter_batch batch = dense_batch(1, 6, truth, LABELMETER_TYPE_F32, scores);
    labelmeter_fault fault;
    double value;
    size_t size;
    CHECK(labelmeter_update_f32(handle, truth, scores, 1) == wanted);
    CHECK(labelmeter_update_i8(handle, truth, quantised, 1) == wanted);
    CHECK(labelmeter_update(handle, &batch) == wanted);
    CHECK(labelmeter_value(handle, LABELMETER_METRIC_COVERAGE, &value) == wanted);
    CHECK(labelmeter_last_fault(handle, &fault) == wanted);
    CHECK(labelmeter_reset(handle) == wanted);
    CHECK(labelmeter_merge(evaluator, handle) == wanted);
    CHECK(labelmeter_subtract(handle, evaluator) == wanted);
    CHECK(labelmeter_save(handle, after.bytes, sizeof after.bytes, &size) == wanted);
    CHECK(unchanged());
}

static void bad_handles(void) {
    uint64_t untagged[64] = {0};
    start(6, NULL);
    bad_handle(NULL, LABELMETER_ERROR_NULL_POINTER);
    bad_handle((labelmeter_evaluator *)untagged, LABELMETER_ERROR_NOT_INITIALIZED);
    memset(untagged, 0xa5, sizeof untagged);
    bad_handle((labelmeter_evaluator *)untagged, LABELMETER_ERROR_NOT_INITIALIZED);
    bad_handle((labelmeter_evaluator *)((char *)evaluator + 1), LABELMETER_ERROR_NOT_INITIALIZED);
}

static void bad_travel(void) {
    static uint8_t spare[LABELMETER_EVALUATOR_SIZE(7)];
    labelmeter_evaluator *other;
    labelmeter_options options = default_options();
    start(6, NULL);
    REFUSED(SAME_EVALUATOR, labelmeter_merge(evaluator, evaluator));
    OK(labelmeter_init(spare, sizeof spare, 7, NULL, &other));
    REFUSED(LABELS_DIFFER, labelmeter_merge(evaluator, other));
    options.threshold = 0.25;
    OK(labelmeter_init(spare, sizeof spare, 6, &options, &other));
    REFUSED(OPTIONS_DIFFER, labelmeter_subtract(evaluator, other));
    OK(labelmeter_init(spare, sizeof spare, 6, NULL, &other));
    OK(labelmeter_update_f32(other, truth, scores, ROWS + 1));
    REFUSED(NOT_A_SUBSET, labelmeter_subtract(evaluator, other));

    static struct snapshot damaged;
    OK(labelmeter_save(other, damaged.bytes, sizeof damaged.bytes, &damaged.length));
    REFUSED(OUTPUT_TOO_SMALL, labelmeter_save(other, spare, 1, &damaged.length));
    REFUSED(MEMORY_TOO_SMALL, labelmeter_load(memory, 64, damaged.bytes, damaged.length, &other));
    for (size_t at = 0; at < damaged.length; at++) {
        REFUSED(TRUNCATED, labelmeter_load(memory, sizeof memory, damaged.bytes, at, &other));
        damaged.bytes[at] ^= 4;
        CHECK(labelmeter_load(memory, sizeof memory, damaged.bytes, damaged.length, &other) != 0);
        CHECK(unchanged());
        damaged.bytes[at] ^= 4;
    }
}

static void messages_differ(void) {
    const char *unknown = labelmeter_status_message(-1);
    CHECK(strcmp(labelmeter_status_message(LABELMETER_ERROR_NAN_SCORE), "A score is NaN.") == 0);
    for (labelmeter_status status = 0; status < 256; status++) {
        const char *message = labelmeter_status_message(status);
        for (labelmeter_status lower = 0; lower < status && strcmp(message, unknown); lower++) {
            CHECK(strcmp(message, labelmeter_status_message(lower)) != 0);
        }
    }
}

int main(void) {
    for (size_t cell = 0; cell < COUNT(truth); cell++) {
        truth[cell] = random_below(4) == 0;
        quantised[cell] = (int8_t)((int)random_below(256) - 128);
        wide_scores[cell] = scores[cell] = (float)(quantised[cell] + 128) / 256;
    }
    bad_cells(NULL);
#ifndef MINIMAL
    /* Under these options too, a late fault has earlier rows to take back. */
    labelmeter_options options = default_options();
    options.convention = LABELMETER_CONVENTION_MULAN;
    options.families |= LABELMETER_FAMILY_SETS;
    bad_cells(&options);
#endif
    bad_buffers();
    bad_init();
    bad_questions();
    bad_handles();
    bad_travel();
    messages_differ();
    return 0;
}

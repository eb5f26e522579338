/* Options, batches and examples that are mostly valid. A length never claims more than is there. */
#ifndef INPUTS_H
#define INPUTS_H

#include <math.h>

#include "guarded.h"

#define PICK(type, ...) ((type[]){__VA_ARGS__})[random_below(COUNT(((type[]){__VA_ARGS__})))]

static int rarely(void) { return random_below(40) == 0; }

/* An id from `first` to `last`, or rarely any. */
static uint32_t some_id(uint32_t first, uint32_t last) {
    return rarely() ? PICK(uint32_t, 0, last + 1, 255, 256, UINT32_MAX) : first + random_below(last - first + 1);
}

/* `size`, or rarely less. */
static size_t about(size_t size) { return size > 0 && rarely() ? random_below((uint32_t)size) : size; }

static double some_number(void) {
    if (random_below(8)) return (1 + random_below(15)) / 16.0;
    return PICK(double, 0, -0.0, -1, 1, 5e-324, 1e-30, 1e19, 1e300, INFINITY, -INFINITY, NAN);
}

static const double *some_numbers(size_t count) {
    double *numbers = guarded(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++) numbers[i] = random_below(4 * (uint32_t)count) ? 0.25 : some_number();
    return numbers;
}

static const labelmeter_options *some_options(size_t labels) {
    if (random_below(5) == 0) return NULL;
    labelmeter_options o = default_options();
    o.families = random_below(4) ? some_id(1, 255) : PICK(uint32_t, 1, 2, 3);
    o.convention = some_id(0, 3);
    o.ties = random_below(2) ? 0 : some_id(0, 6);
    o.zero_division = some_id(0, 3);
    o.missing_truth = random_below(2) ? 0 : some_id(0, 1);
    o.weighted = random_below(2) ? 0 : some_id(0, 1);
    o.logits = random_below(3) ? 0 : some_id(0, 1);
    o.bins = some_id(256, 300);
    if (o.weighted && random_below(4) == 0) o.weight_exponent = (int32_t)random_below(2400) - 1200;
    if (random_below(4) == 0) o.threshold = some_number();
    if (random_below(4) == 0) o.scale = some_number();
    if (random_below(4) == 0) o.zero_point = (int32_t)random_below(70000) - 35000;
    if (random_below(4) == 0) o.beta = some_number();
    if (random_below(8) == 0) o.epsilon = some_number();
    if (random_below(6) == 0) o.predict_top = some_id(1, 20);
    if (random_below(6) == 0) o.thresholds = some_numbers(o.threshold_count = about(labels));
    if (o.families & LABELMETER_FAMILY_TOP_K || rarely()) {
        uint32_t cutoffs[] = {1, some_id(2, 9), PICK(uint32_t, 10, 1000, LABELMETER_MAX_LABELS)};
        o.cutoff_count = about(COUNT(cutoffs));
        o.cutoffs = guarded_copy(cutoffs, o.cutoff_count * sizeof *cutoffs);
        if (random_below(2)) o.propensities = some_numbers(o.propensity_count = about(labels));
    }
    o.size = about(o.size);
    return guarded_copy(&o, sizeof o);
}

/* Index lists in ascending order, rarely damaged. Returns the number of entries. */
static size_t some_lists(size_t rows, size_t columns, const uint32_t **offsets, const uint32_t **indices) {
    uint32_t *starts = guarded((rows + 1) * sizeof *starts), *all = guarded(rows * columns * sizeof *all);
    uint32_t count = 0, sparsity = 1 + random_below(6);
    starts[0] = 0;
    for (size_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            if (random_below(sparsity) == 0) all[count++] = column;
        }
        starts[row + 1] = count;
    }
    if (count > 0 && random_below(12) == 0) all[random_below(count)] = some_id(0, (uint32_t)columns);
    if (random_below(20) == 0) starts[random_below((uint32_t)rows + 1)] = some_id(0, count + 1);
    *offsets = starts;
    *indices = guarded_copy(all, count * sizeof *all);
    return count;
}

static const uint8_t *some_sets(size_t count) {
    uint8_t *cells = guarded(count);
    uint32_t sparsity = 1 + random_below(6);
    for (size_t i = 0; i < count; i++) cells[i] = random_below(sparsity) == 0;
    if (count > 0 && random_below(8) == 0) cells[random_below((uint32_t)count)] = PICK(uint8_t, 2, 255, 255);
    return cells;
}

/* Any bits, but for the one that would make a float large; so it takes the rare change for a NaN. */
static const void *some_scores(size_t count, uint32_t type) {
    static const size_t widths[] = {4, 4, 8, 1, 1, 2, 2, 2};
    size_t width = widths[type % 8];
    uint8_t *bytes = guarded(count * width);
    uint32_t mask = PICK(uint32_t, 0xff, 0xff, 0x81, 0);
    for (size_t i = 0; i < count * width; i++) {
        bytes[i] = (uint8_t)(random_below(256) & mask & (width > 1 && i % width == width - 1 ? 0xbf : 0xff));
    }
    if (count > 0 && random_below(12) == 0) memset(bytes + width * random_below((uint32_t)count), 0xff, width);
    return bytes;
}

/* Scores if `type` is given, and otherwise sets. */
static labelmeter_matrix some_matrix(size_t rows, size_t labels, uint32_t type) {
    labelmeter_matrix m = {0};
    m.element_type = type;
    m.layout = random_below(2) ? LABELMETER_LAYOUT_DENSE : type && !rarely() ? LABELMETER_LAYOUT_SPARSE : some_id(1, 3);
    if (m.layout == LABELMETER_LAYOUT_SPARSE) {
        m.length = some_lists(rows, labels, &m.offsets, &m.labels);
    } else {
        size_t width = m.layout == LABELMETER_LAYOUT_BITS ? (labels + 7) / 8 : labels;
        m.stride = random_below(3) ? 0 : about(width) + random_below(4);
        m.length = about(rows ? (rows - 1) * (m.stride ? m.stride : width) + width : 0);
        if (rarely()) m.stride = SIZE_MAX - random_below(3);
    }
    m.data = rarely() ? NULL : type ? some_scores(m.length, type) : some_sets(m.length);
    return m;
}

static size_t some_row_count(void) { return PICK(size_t, 0, 1, 1, 2, 7, 8, 9, 17, 40); }

static const labelmeter_batch *some_batch(size_t labels, uint32_t type) {
    labelmeter_batch batch;
    OK(labelmeter_batch_init(&batch, sizeof batch));
    batch.rows = some_row_count();
    batch.truth = some_matrix(batch.rows, labels, 0);
    if (random_below(8)) batch.scores = some_matrix(batch.rows, labels, type);
    if (random_below(5) == 0) batch.predictions = some_matrix(batch.rows, labels, 0);
    if (random_below(5) == 0) batch.weights = some_numbers(batch.rows);
    return guarded_copy(&batch, sizeof batch);
}

static const labelmeter_examples *some_examples(size_t rows, size_t features, size_t labels) {
    labelmeter_examples e;
    OK(labelmeter_examples_init(&e, sizeof e));
    e.rows = rows;
    e.features = about(features);
    e.labels = about(labels);
    e.sparse = some_id(0, 1);
    e.value_count = e.sparse ? some_lists(rows, features, &e.offsets, &e.indices) : about(rows * features);
    float *values = guarded(e.value_count * sizeof *values), scale = PICK(float, 1, 1, 1, 0, 1e-30f, 1e30f);
    for (size_t i = 0; i < e.value_count; i++) values[i] = scale * (float)random_below(5);
    if (e.value_count > 0 && rarely()) values[e.value_count - 1] = PICK(float, NAN, INFINITY, -3.4e38f);
    e.values = values;
    e.truth = some_sets(e.truth_count = about(rows * labels));
    return guarded_copy(&e, sizeof e);
}

#endif

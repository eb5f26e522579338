/* Prints what report.ts does, from the native library. The two list the same scenarios. */
#include <inttypes.h>
#include <string.h>

#include "check.h"
#include "hash.h"

enum { ROWS = 300, MOST_LABELS = 174, CELLS = ROWS * MOST_LABELS };

static size_t labels;
static uint8_t truth[CELLS], gappy[CELLS], predictions[CELLS], u8[CELLS], memory[1 << 24];
static int8_t i8[CELLS];
static int16_t i16[CELLS];
static float f32[CELLS];
static double f64[CELLS], weights[ROWS], shares[MOST_LABELS];

static void generate(void) {
    for (size_t cell = 0; cell < ROWS * labels; cell++) {
        truth[cell] = random_below(6) == 0;
        gappy[cell] = cell % 11 ? truth[cell] : LABELMETER_MISSING;
        predictions[cell] = random_below(4) == 0;
        const uint32_t score = random_below(700) + 300 * truth[cell];
        f32[cell] = (float)(f64[cell] = score / 1000.0);
        i8[cell] = (int8_t)((u8[cell] = (uint8_t)(score / 4)) - 128);
        i16[cell] = (int16_t)(score * 32);
    }
    for (size_t row = 0; row < ROWS; row++) weights[row] = random_below(50) / 7.0;
    for (size_t label = 0; label < labels; label++) shares[label] = (label + 1.0) / (labels + 1.0);
}

static void print_bits(const char *scenario, const char *name, size_t at, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    printf("%zu %s %s %zu %" PRIx64 "\n", labels, scenario, name, at, bits);
}

static void print_totals(const char *scenario, labelmeter_options options, labelmeter_batch batch) {
    static uint8_t snapshot[1 << 22];
    labelmeter_evaluator *evaluator;
    labelmeter_metric_info info;
    size_t length;
    double value;
    OK(labelmeter_init(memory, sizeof memory, labels, &options, &evaluator));
    OK(labelmeter_update(evaluator, &batch));
    for (size_t index = 0; !labelmeter_describe_metric(index, &info, sizeof info); index++) {
        /* Both a label and one of the cut-offs. */
        const size_t at = info.argument == LABELMETER_ARGUMENT_NONE ? 0 : 3;
        if (!labelmeter_value_at(evaluator, info.metric, at, &value))
            print_bits(scenario, info.name, at, value);
        if (!labelmeter_standard_error(evaluator, info.metric, at, &value))
            print_bits(scenario, "error", at, value);
    }
    OK(labelmeter_save(evaluator, snapshot, sizeof snapshot, &length));
    print_bits(scenario, "snapshot", length, (double)hash(snapshot, length));
}

static void print_exact_curves(labelmeter_batch batch) {
    labelmeter_metric_info info;
    double value;
    OK(labelmeter_sort(memory, sizeof memory, labels, NULL, &batch, NULL));
    for (size_t index = 0; !labelmeter_describe_metric(index, &info, sizeof info); index++) {
        const size_t at = info.argument == LABELMETER_ARGUMENT_NONE ? 0 : 3;
        if (!labelmeter_sorted_value(memory, sizeof memory, info.metric, at, &value, NULL))
            print_bits("exact", info.name, at, value);
    }
}

static labelmeter_batch batch_of(uint32_t type, const void *scores) {
    return dense_batch(ROWS, labels, truth, type, scores);
}

static void print_scenarios(void) {
    static const uint32_t cutoffs[] = {1, 3};
    labelmeter_options usual = default_options();
    usual.families |=
        LABELMETER_FAMILY_SETS | LABELMETER_FAMILY_RANKING | LABELMETER_FAMILY_PROBABILITIES;
    print_totals("five", default_options(), batch_of(LABELMETER_TYPE_F32, f32));
    print_totals("five-i8", default_options(), batch_of(LABELMETER_TYPE_I8, i8));
    print_totals("f64", usual, batch_of(LABELMETER_TYPE_F64, f64));
    print_totals("u8", usual, batch_of(LABELMETER_TYPE_U8, u8));
    print_totals("i16", usual, batch_of(LABELMETER_TYPE_I16, i16));

    labelmeter_options options = usual;
    options.convention = LABELMETER_CONVENTION_SCIKIT_LEARN;
    options.threshold = 0.3;
    options.scale = 0.003;
    options.zero_point = -128;
    options.beta = 2;
    options.epsilon = 1e-7;
    print_totals("quantised", options, batch_of(LABELMETER_TYPE_I8, i8));

    options = usual;
    options.families |=
        LABELMETER_FAMILY_TOP_K | LABELMETER_FAMILY_CURVES | LABELMETER_FAMILY_STANDARD_ERRORS;
    options.thresholds = options.propensities = shares;
    options.threshold_count = options.propensity_count = labels;
    options.cutoffs = cutoffs;
    options.cutoff_count = COUNT(cutoffs);
    options.bins = 256;
    print_totals("families", options, batch_of(LABELMETER_TYPE_F32, f32));

    labelmeter_batch batch = dense_batch(ROWS, labels, gappy, LABELMETER_TYPE_F32, f32);
    batch.weights = weights;
    options = usual;
    options.ties = LABELMETER_TIES_EXPECTED;
    options.zero_division = LABELMETER_ZERO_DIVISION_ONE;
    options.predict_top = 2;
    options.missing_truth = options.weighted = 1;
    options.weight_exponent = -8;
    print_totals("weighted", options, batch);

    batch = batch_of(LABELMETER_TYPE_F32, f32);
    print_exact_curves(batch);
    batch.predictions = batch.truth;
    batch.predictions.data = predictions;
    batch.scores.layout = LABELMETER_LAYOUT_NONE;
    print_totals("predictions", usual, batch);
}

int main(void) {
    static const size_t widths[] = {6, 14, 33, MOST_LABELS};
    for (size_t index = 0; index < COUNT(widths); index++) {
        labels = widths[index];
        generate();
        print_scenarios();
    }
    return 0;
}

/* Intervals, row values, confusions, hierarchies and calibration of four rows, worked out by hand. */
#include <math.h>
#include <string.h>

#include "check.h"

enum { ROWS = 4, LABELS = 3 };
static const uint8_t truth[] = {1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0, 1};
static const float scores[] = {.75f, .5f, .25f, .125f, .875f, .375f, .25f, .625f, .5f, .5f, .125f, .375f};
static uint8_t workspace[1 << 14], scratch[1 << 14];

static int near(double found, double wanted) { return found - wanted < 1e-12 && wanted - found < 1e-12; }

static labelmeter_batch all_rows(void) { return dense_batch(ROWS, LABELS, truth, LABELMETER_TYPE_F32, scores); }

static void check_interval(void) {
    static uint8_t memory[ROWS + 1][LABELMETER_EVALUATOR_SIZE(LABELS)];
    labelmeter_evaluator *all, *groups[ROWS];
    double value, replicates[ROWS], perfect[ROWS] = {0};
    size_t most;
    OK(labelmeter_affordable_groups(sizeof *memory, &most));
    CHECK(most == LABELMETER_MAX_GROUPS);
    OK(labelmeter_init(memory[ROWS], sizeof *memory, LABELS, NULL, &all));
    for (size_t row = 0; row < ROWS; row++) {
        OK(labelmeter_init(memory[row], sizeof *memory, LABELS, NULL, &groups[row]));
        OK(labelmeter_update_f32(groups[row], truth + row * LABELS, scores + row * LABELS, 1));
        OK(labelmeter_merge(all, groups[row]));
    }

    labelmeter_interval interval;
    OK(labelmeter_value(all, LABELMETER_METRIC_HAMMING_LOSS, &value));
    for (size_t group = 0; group < ROWS; group++) {
        OK(labelmeter_subtract(all, groups[group]));
        OK(labelmeter_value(all, LABELMETER_METRIC_HAMMING_LOSS, &replicates[group]));
        OK(labelmeter_merge(all, groups[group]));
    }
    OK(labelmeter_jackknife(value, replicates, ROWS, 0.95, &interval, sizeof interval));
    /* Three rows have two wrong cells, and Student's t for three degrees of freedom is 3.18. */
    CHECK(near(interval.standard_error, 1.0 / 6) && near(interval.high, 0.5 + 3.182446305283709 / 6));

    OK(labelmeter_jackknife_difference(value, 0, replicates, perfect, ROWS, LABELMETER_DIRECTION_LOWER, 0.9, &interval, sizeof interval));
    CHECK(interval.value == -0.5 && interval.verdict == LABELMETER_VERDICT_BETTER);
    EXPECT(TOO_FEW_GROUPS, labelmeter_jackknife(value, replicates, 1, 0.95, &interval, sizeof interval));
    EXPECT(INVALID_OPTION, labelmeter_jackknife(value, replicates, ROWS, 95, &interval, sizeof interval));
    EXPECT(STRUCT_SIZE, labelmeter_jackknife(value, replicates, ROWS, 0.95, &interval, 8));
    CHECK(interval.value == -0.5);
}

static void check_sorted(void) {
    const labelmeter_batch batch = all_rows();
    const uint8_t group_of_row[] = {0, 1, 0, 1};
    const uint32_t metric = LABELMETER_METRIC_MICRO_ROC_AUC;
    double replicates[2], thresholds[LABELS], values[LABELS];
    uint32_t caveats[LABELS];
    size_t size;
    OK(labelmeter_sort(workspace, sizeof workspace, LABELS, NULL, &batch, NULL));
    OK(labelmeter_leave_out_size(LABELS, 2, &size));
    CHECK(size <= sizeof scratch);
    EXPECT(MEMORY_TOO_SMALL, labelmeter_sorted_leave_out(workspace, sizeof workspace, &batch, group_of_row, ROWS, 2, &metric, 1, scratch, size - 1, replicates));
    OK(labelmeter_sorted_leave_out(workspace, sizeof workspace, &batch, group_of_row, ROWS, 2, &metric, 1, scratch + 1, size, replicates));
    CHECK(near(replicates[0], 6.5 / 8) && near(replicates[1], 0.5));

    OK(labelmeter_choose_thresholds(workspace, sizeof workspace, LABELMETER_GOAL_PRECISION, 0.9, 0, thresholds, values, caveats, LABELS));
    CHECK(thresholds[0] == 0.75 && values[0] == 0.5 && caveats[0] == LABELMETER_CAVEAT_NONE);
    CHECK(thresholds[2] == INFINITY && caveats[2] == LABELMETER_CAVEAT_UNREACHABLE);
    EXPECT(SHAPE_MISMATCH, labelmeter_choose_thresholds(workspace, sizeof workspace, LABELMETER_GOAL_F1, 0, 0, thresholds, values, caveats, 2));
}

static void check_failures(void) {
    const labelmeter_batch batch = all_rows();
    const uint32_t metrics[] = {LABELMETER_METRIC_COVERAGE, LABELMETER_METRIC_ONE_ERROR}, cutoffs[] = {0, 0};
    const double by_row[] = {2, 0, 0, 0, 2, 0, 1, 1}, by_pair[] = {0, 0, 1, 0, 0, 0, 1, 1, 0};
    double values[ROWS * 2], counts[LABELS * LABELS], least[3], means[3];
    labelmeter_evaluator *evaluator;
    OK(labelmeter_init(workspace, sizeof workspace, LABELS, NULL, &evaluator));
    EXPECT(SHAPE_MISMATCH, labelmeter_row_values(evaluator, &batch, metrics, cutoffs, 2, values, ROWS));
    OK(labelmeter_row_values(evaluator, &batch, metrics, cutoffs, 2, values, COUNT(values)));
    CHECK(!memcmp(values, by_row, sizeof values));
    OK(labelmeter_confusions(LABELS, NULL, &batch, scratch, sizeof scratch, counts, NULL));
    CHECK(!memcmp(counts, by_pair, sizeof counts));

    const double supports[] = {2, 9, 9}, of_labels[] = {0.25, 0.5, 1};
    size_t sizes[3];
    OK(labelmeter_frequency_bands(supports, of_labels, LABELS, sizes, least, means));
    CHECK(sizes[0] == 2 && means[0] == 0.75 && isnan(means[1]) && least[2] == 2);
}

static void check_hierarchy(void) {
    const labelmeter_batch batch = all_rows();
    const uint32_t links[] = {0, 3, 1, 3, 3, 1};
    uint64_t totals[LABELMETER_HIERARCHY_TOTALS] = {0};
    labelmeter_fault fault;
    double value;
    EXPECT(CYCLE, labelmeter_hierarchy_update(totals, LABELS, 4, links, 3, NULL, &batch, scratch, sizeof scratch, &fault));
    CHECK(fault.column == 1 || fault.column == 3);
    EXPECT(UNDEFINED, labelmeter_hierarchy_value(totals, NULL, NULL, LABELMETER_HIERARCHICAL_F1, &value));
    OK(labelmeter_hierarchy_update(totals, LABELS, 4, links, 2, NULL, &batch, scratch, sizeof scratch, NULL));
    OK(labelmeter_hierarchy_value(totals, NULL, NULL, LABELMETER_HIERARCHICAL_RECALL, &value));
    CHECK(near(value, 6.0 / 9));
    EXPECT(UNDEFINED, labelmeter_hierarchy_value(totals, totals, NULL, LABELMETER_HIERARCHICAL_F1, &value));
}

/* A program from before the option `logits` has a shorter struct, and never gets them. */
static void check_calibration(void) {
    const float logits[] = {0, 0, 0};
    labelmeter_options options = default_options();
    labelmeter_evaluator *evaluator;
    double share, probability, frequency;
    options.families = LABELMETER_FAMILY_CALIBRATION;
    options.logits = 1;
    for (int is_old = 0; is_old < 2; is_old++) {
        options.size = is_old ? offsetof(labelmeter_options, logits) : sizeof options;
        OK(labelmeter_init(workspace, sizeof workspace, LABELS, &options, &evaluator));
        OK(labelmeter_update_f32(evaluator, truth, logits, 1));
        OK(labelmeter_reliability(evaluator, 0, &share, &probability, &frequency));
        CHECK(share == 1 && probability == (is_old ? 0 : 0.5) && near(frequency, 2.0 / 3));
        EXPECT(UNDEFINED, labelmeter_reliability(evaluator, 1, &share, &probability, &frequency));
    }
}

int main(void) {
    check_interval();
    check_sorted();
    check_failures();
    check_hierarchy();
    check_calibration();
    return 0;
}

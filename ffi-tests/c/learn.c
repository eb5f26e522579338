/* The learners through the C interface. What it prints is the same on every machine. */
#include <math.h>
#include <string.h>

#include "check.h"
#include "hash.h"

enum { ROWS = 56, FEATURES = 5, LABELS = 3, CELLS = ROWS * LABELS, CENTRES = 3 };

static float values[ROWS * FEATURES], nonzeros[ROWS * FEATURES], scores[CELLS];
static uint32_t indices[ROWS * FEATURES], offsets[ROWS + 1];
static uint8_t truth[CELLS], predictions[CELLS];
static uint8_t workspace[1 << 17], bytes[1 << 13], again[sizeof bytes];
static labelmeter_examples dense, sparse;

static void generate(void) {
    uint32_t entries = 0;
    for (size_t row = 0; row < ROWS; row++) {
        for (uint32_t feature = 0; feature < FEATURES; feature++) {
            const float value = random_below(3) ? (float)(1 + random_below(999)) / 256 : 0;
            values[row * FEATURES + feature] = nonzeros[entries] = value;
            indices[entries] = feature;
            entries += value != 0;
            if (feature < LABELS) truth[row * LABELS + feature] = value > 1 + random_below(2);
        }
        offsets[row + 1] = entries;
    }
    OK(labelmeter_examples_init(&dense, sizeof dense));
    dense.rows = ROWS, dense.features = FEATURES, dense.labels = LABELS;
    dense.values = values, dense.value_count = COUNT(values);
    dense.truth = truth, dense.truth_count = CELLS;
    sparse = dense;
    sparse.sparse = 1, sparse.indices = indices, sparse.offsets = offsets;
    sparse.values = nonzeros, sparse.value_count = entries;
}

static labelmeter_train_options options_for(uint32_t learner) {
    labelmeter_train_options options;
    OK(labelmeter_train_options_init(&options, sizeof options));
    options.learner = learner;
    OK(labelmeter_prototypes_size(FEATURES, LABELS, CENTRES, &options.max_model_size));
    return options;
}

/* The last `size` bytes of the workspace, so that a sanitizer sees any overrun. */
static void *tight(size_t size) {
    CHECK(size <= sizeof workspace);
    return workspace + sizeof workspace - size;
}

/* Trains with exactly the sizes that the query gives. */
static labelmeter_status train(const labelmeter_train_options *options,
                               const labelmeter_examples *examples, uint8_t *into,
                               labelmeter_fault *fault) {
    size_t needed, capacity, size = 0;
    labelmeter_status status = labelmeter_train_sizes(options, examples, &needed, &capacity);
    if (status != LABELMETER_OK) return status;
    CHECK(capacity < sizeof bytes);
    status = labelmeter_train(options, examples, tight(needed), needed, into, capacity, &size, fault);
    CHECK(size == (status == LABELMETER_OK ? capacity : 0));
    return status;
}

static labelmeter_status predict(const labelmeter_model *model, const labelmeter_examples *examples,
                                 labelmeter_fault *fault) {
    size_t size;
    OK(labelmeter_predict_workspace_size(model, 5, &size));
    return labelmeter_predict(model, examples, tight(size), size, scores, CELLS, predictions, CELLS,
                              fault);
}

static size_t property(const labelmeter_model *model, uint32_t id) {
    double value;
    OK(labelmeter_model_property(model, id, &value));
    return (size_t)value;
}

static const labelmeter_model *open_and_print(const uint8_t *from) {
    const labelmeter_model *model;
    OK(labelmeter_model_open(from, sizeof bytes - 1, &model));
    OK(predict(model, &sparse, NULL));
    printf("learner %lu: model %08lx, scores %08lx, predictions %08lx\n",
           (unsigned long)property(model, LABELMETER_MODEL_LEARNER),
           hash(from, property(model, LABELMETER_MODEL_SIZE)), hash(scores, sizeof scores),
           hash(predictions, sizeof predictions));
    return model;
}

struct calls {
    size_t jobs, reports, patience;
    float done;
};

static void run_backwards(void *context, labelmeter_job job, void *jobs, size_t count) {
    ((struct calls *)context)->jobs += count;
    while (count > 0) job(jobs, --count);
}

static int32_t watch(void *context, float done) {
    struct calls *calls = context;
    CHECK(calls->done <= done && done <= 1);
    calls->done = done;
    return ++calls->reports == calls->patience;
}

typedef labelmeter_status predictor(const labelmeter_model *, const labelmeter_examples *, void *, size_t,
                                    float *, size_t, uint8_t *, size_t, labelmeter_fault *);

/* It gives the latest scores and predictions again, or refuses the model. */
static void check_predictor(predictor *narrow, const labelmeter_model *model, int serves) {
    static float own_scores[CELLS];
    static uint8_t own[CELLS];
    const labelmeter_status status =
        narrow(model, &dense, workspace, sizeof workspace, own_scores, CELLS, own, CELLS, NULL);
    CHECK(status == (serves ? LABELMETER_OK : LABELMETER_ERROR_WRONG_PREDICTOR));
    CHECK(!serves || (!memcmp(own_scores, scores, sizeof scores) && !memcmp(own, predictions, CELLS)));
}

static void check_learner(uint32_t learner, const labelmeter_examples *examples) {
    labelmeter_train_options options = options_for(learner);
    OK(train(&options, examples, bytes + 1, NULL));
    const labelmeter_model *model = open_and_print(bytes + 1);
    CHECK(property(model, LABELMETER_MODEL_LEARNER) == learner);
    CHECK(property(model, LABELMETER_MODEL_ROWS) == ROWS);
    CHECK(property(model, LABELMETER_MODEL_FEATURES) == FEATURES);
    CHECK(property(model, LABELMETER_MODEL_LABELS) == LABELS);
    CHECK(property(model, LABELMETER_MODEL_CONVERGED) == 1);

    CHECK(property(model, LABELMETER_MODEL_CENTRES) == (learner == LABELMETER_LEARNER_PROTOTYPES ? CENTRES : 0));
    check_predictor(labelmeter_predict_prototypes, model, learner == LABELMETER_LEARNER_PROTOTYPES);
    check_predictor(labelmeter_predict_linear, model, learner == LABELMETER_LEARNER_LOGISTIC);

    struct calls calls = {0, 0, 0, 0};
    options.threads = 2, options.context = &calls;
    options.run = run_backwards, options.progress = watch;
    OK(train(&options, examples, again, NULL));
    CHECK(memcmp(bytes + 1, again, property(model, LABELMETER_MODEL_SIZE)) == 0);
    /* Logistic regression has a job for every eight labels. */
    const int is_one_job = learner == LABELMETER_LEARNER_PRIOR || learner == LABELMETER_LEARNER_LOGISTIC;
    CHECK(calls.done == 1 && (calls.jobs > 0) != is_one_job);

    calls.done = 0, calls.patience = calls.reports + 1;
    EXPECT(CANCELLED, train(&options, examples, again, NULL));
    EXPECT(WRONG_FORMAT, labelmeter_model_open(again, sizeof again, &model));
}

static void check_adding(void) {
    size_t needed, promised, size;
    OK(train(NULL, &dense, bytes, NULL));
    const labelmeter_model *model = open_and_print(bytes);
    OK(labelmeter_predict_workspace_size(model, 1, &needed));
    OK(labelmeter_model_size_with(model, &sparse, &promised, NULL));
    void *const memory = tight(needed);
    EXPECT(OUTPUT_TOO_SMALL,
           labelmeter_model_add(bytes, promised - 1, &sparse, memory, needed, &size, NULL));
    EXPECT(NULL_POINTER, labelmeter_model_add(bytes, promised, &sparse, memory, needed, NULL, NULL));
    OK(labelmeter_model_add(bytes, promised, &sparse, memory, needed, &size, NULL));
    CHECK(size == promised && property(model, LABELMETER_MODEL_ROWS) == 2 * ROWS);
    open_and_print(bytes);
}

/* The shortcut against the general update: with the latest outputs, then with one more fault each time. */
static void check_evaluating(void) {
    static uint8_t memory[2][LABELMETER_MONITOR_SIZE(LABELS)], saved[2][LABELMETER_MONITOR_SNAPSHOT_SIZE(LABELS)];
    const labelmeter_status wanted[] = {LABELMETER_OK, LABELMETER_ERROR_NAN_SCORE,
                                        LABELMETER_ERROR_INVALID_PREDICTION, LABELMETER_ERROR_INVALID_TRUTH};
    labelmeter_options options = default_options();
    labelmeter_batch batch = dense_batch(ROWS, LABELS, truth, LABELMETER_TYPE_F32, scores);
    labelmeter_evaluator *both[2];
    batch.predictions = batch.truth, batch.predictions.data = predictions;
    options.families = LABELMETER_FAMILY_FIVE | LABELMETER_FAMILY_SETS, options.threshold = 2;
    for (size_t way = 0; way < 2; way++) OK(labelmeter_init(memory[way], sizeof *memory, LABELS, &options, &both[way]));

    const size_t last = CELLS - LABELS;
    const uint8_t relevant = truth[last + 2];
    for (size_t faults = 0; faults < COUNT(wanted); faults++) {
        if (faults == 1) scores[last] = NAN;
        if (faults == 2) predictions[last + 1] = 2;
        if (faults == 3) truth[last + 2] = 2;
        CHECK(labelmeter_update_predicted(both[0], truth, scores, predictions, ROWS) == wanted[faults]);
        CHECK(labelmeter_update(both[1], &batch) == wanted[faults]);
        for (size_t way = 0; way < 2; way++) {
            labelmeter_fault fault;
            size_t size;
            OK(labelmeter_last_fault(both[way], &fault));
            CHECK(faults == 0 || (fault.row == ROWS - 1 && fault.column == faults - 1));
            OK(labelmeter_save(both[way], saved[way], sizeof *saved, &size));
        }
        CHECK(!memcmp(saved[0], saved[1], sizeof *saved));
    }
    truth[last + 2] = relevant;
    EXPECT(NULL_POINTER, labelmeter_update_predicted(both[0], truth, scores, NULL, 1));
}

static void check_refusals(void) {
    const labelmeter_model *model;
    labelmeter_fault fault;
    size_t size;
    double value;
    OK(train(NULL, &dense, bytes, NULL));
    OK(labelmeter_model_open(bytes, sizeof bytes, &model));

    labelmeter_train_options options = options_for(99);
    EXPECT(UNKNOWN_OPTION, train(&options, &dense, bytes, NULL));
    options = options_for(LABELMETER_LEARNER_MLKNN), options.neighbours = ROWS;
    EXPECT(TOO_FEW_ROWS, train(&options, &dense, bytes, NULL));
    options = options_for(LABELMETER_LEARNER_PROTOTYPES);
    OK(labelmeter_prototypes_size(FEATURES, LABELS, 1, &options.max_model_size));
    options.max_model_size--;
    EXPECT(MODEL_LIMIT_TOO_SMALL, train(&options, &dense, bytes, NULL));
    EXPECT(SIZE_OVERFLOW, labelmeter_prototypes_size(SIZE_MAX / 2, 1, 1, &size));
    options = options_for(LABELMETER_LEARNER_SMLC), options.gamma = NAN;
    EXPECT(INVALID_OPTION, train(&options, &dense, bytes, NULL));
    options.size = 0;
    EXPECT(STRUCT_SIZE, train(&options, &dense, bytes, NULL));
    EXPECT(NULL_POINTER, train(NULL, NULL, bytes, NULL));
    EXPECT(NULL_POINTER, train(NULL, &dense, NULL, NULL));
    EXPECT(MEMORY_TOO_SMALL,
           labelmeter_train(NULL, &dense, workspace, 99, bytes, sizeof bytes, &size, NULL));

    labelmeter_examples bad = dense;
    bad.rows = 0;
    EXPECT(NO_ROWS, train(NULL, &bad, bytes, NULL));
    bad.rows = ROWS + 1;
    EXPECT(SHAPE_MISMATCH, train(NULL, &bad, bytes, &fault));
    CHECK(fault.row == SIZE_MAX && fault.column == SIZE_MAX);
    bad = dense, bad.features--, bad.value_count -= ROWS;
    EXPECT(FEATURES_DIFFER, predict(model, &bad, NULL));
    bad = dense, bad.sparse = 2;
    EXPECT(UNKNOWN_OPTION, predict(model, &bad, NULL));
    bad = sparse, bad.offsets = NULL;
    EXPECT(NULL_POINTER, predict(model, &bad, NULL));
    bad = sparse, bad.rows = SIZE_MAX;
    EXPECT(SIZE_OVERFLOW, predict(model, &bad, NULL));
    bad = sparse, bad.value_count--;
    EXPECT(INVALID_OFFSETS, predict(model, &bad, NULL));

    values[7 * FEATURES + 2] = INFINITY;
    EXPECT(NON_FINITE_FEATURE, predict(model, &dense, &fault));
    CHECK(fault.row == 7 && fault.column == 2);
    truth[9 * LABELS + 1] = 2;
    EXPECT(INVALID_TRUTH, train(NULL, &sparse, bytes, &fault));
    CHECK(fault.row == 9 && fault.column == 1);

    EXPECT(NULL_POINTER, labelmeter_model_property(NULL, LABELMETER_MODEL_SIZE, &value));
    EXPECT(UNKNOWN_OPTION, labelmeter_model_property(model, 99, &value));
    size = property(model, LABELMETER_MODEL_SIZE);
    OK(labelmeter_model_open(bytes, size, &model)); /* No refusal has touched it. */
    EXPECT(TRUNCATED, labelmeter_model_open(bytes, size - 1, &model));
    bytes[size / 2] ^= 1;
    EXPECT(CORRUPTED, labelmeter_model_open(bytes, size, &model));
}

int main(void) {
    generate();
    for (uint32_t learner = 0; learner <= LABELMETER_LEARNER_LOGISTIC; learner++) {
        check_learner(learner, &dense);
        check_learner(learner, &sparse);
    }
    check_adding();
    check_evaluating();
    check_refusals();
    return 0;
}

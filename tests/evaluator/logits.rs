//! Logits give what their probabilities would, except where those would tie.

use fastrand::Rng;
use labelmeter::{Batch, Decision, Evaluator, Family, LabelSets, Metric, Options, Scores};

use crate::rows::*;

#[test]
fn logits_give_the_values_of_their_probabilities() {
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let labels = pick(random, &[1, 3, 9, 40]);
        let tables = Tables::generate(random, labels);
        let options = random_options(random, &tables);
        let mut logits = Rows::generate(random, 12, labels, &options);
        let bytes: Vec<_> = logits
            .scores
            .iter()
            .map(|it| (256.0 * it - 128.0) as i8)
            .collect();
        logits.scores = bytes.iter().map(|&it| f64::from(it) / 16.0).collect();
        let floats: Vec<_> = logits.scores.iter().map(|&it| it as f32).collect();
        let scores = logits
            .scores
            .iter()
            .map(|it| 1.0 / (1.0 + (-it).exp()))
            .collect();
        let expected = Rows {
            scores,
            ..logits.clone()
        }
        .evaluate(&options);

        let (options, truth) = (
            options.logits(true).scale(1.0 / 16.0).zero_point(0),
            LabelSets::bytes(&logits.truth),
        );
        for found in [
            logits.evaluate(&options),
            evaluate(
                labels,
                &options,
                &logits.batch_of(truth, Scores::dense(&floats)),
            ),
            evaluate(
                labels,
                &options,
                &logits.batch_of(truth, Scores::dense(&bytes)),
            ),
        ] {
            let saved = snapshot(&found);
            let loaded =
                Owned::load(vec![0; Evaluator::words_to_load(&saved).unwrap()], &saved).unwrap();
            assert_eq!(loaded.options(), found.options());
            for (metric, at) in questions(&expected) {
                assert_close(
                    value(&found, metric, at),
                    value(&expected, metric, at),
                    1e-9,
                    (seed, metric, at),
                );
            }
        }
    }
}

#[test]
fn large_logits_do_not_tie_and_unlisted_ones_mean_no() {
    let families = Family::Five | Family::Probabilities | Family::Calibration;
    let options = Options::new()
        .families(families)
        .logits(true)
        .decision(Decision::Threshold(0.25));
    let batch = Batch::new(1, LabelSets::sparse(&[0, 1], &[0])).scores(Scores::sparse(
        &[0, 2],
        &[0, 1],
        &[90.0_f32, 80.0],
    ));
    let evaluator = evaluate(50, &options, &batch);
    assert_eq!(evaluator.value(Metric::RankingLoss), Ok(0.0));
    for metric in [Metric::HammingLoss, Metric::Brier, Metric::CalibrationError] {
        assert_close(value(&evaluator, metric, None), Some(0.02), 1e-12, metric);
    }
}

//! Leave-one-out scores, which training leaves in its workspace, against refits without the row.

use std::{vec, vec::Vec};

use super::memory::{carve, cast};
use super::*;

const ROWS: usize = 60;
const FEATURES: usize = 5;
const LABELS: usize = 3;

/// A row has label k if its feature k is positive.
fn generated() -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..ROWS * FEATURES).map(|_| rng.f32() - 0.5).collect()
}

/// Trains on all rows but `left_out`. Returns the model, its scores for every row, and what
/// `inspect` finds in the learner's part of the workspace.
fn fit(
    options: &Options,
    left_out: usize,
    inspect: fn(&Info, &mut [u8]) -> Vec<f32>,
) -> (Info, Vec<f32>, Vec<f32>) {
    let all = generated();
    let rows = all
        .chunks(FEATURES)
        .enumerate()
        .filter(|row| row.0 != left_out)
        .map(|row| row.1);
    let values: Vec<f32> = rows.clone().flatten().copied().collect();
    let truth: Vec<u8> = rows
        .flat_map(|row| &row[..LABELS])
        .map(|&value| u8::from(value > 0.0))
        .collect();
    let examples =
        Examples::new(Features::dense(&values, FEATURES).unwrap(), &truth, LABELS).unwrap();

    let trainer = Trainer::new(options, examples.shape()).unwrap();
    let (mut workspace, mut bytes) = (
        vec![0; trainer.workspace_size()],
        vec![0; trainer.model_size()],
    );
    let model = trainer
        .train(&examples, &mut Serial, &mut workspace, &mut bytes)
        .unwrap();
    let [_, own, _] = carve(&mut workspace, trainer.workspace_parts()).unwrap();
    let found = inspect(model.info(), own);
    let mut scores = vec![0.0; ROWS * LABELS];
    model
        .predict(
            &Features::dense(&all, FEATURES).unwrap(),
            &mut vec![0; model.workspace_size(ROWS)],
            &mut scores,
            &mut [],
        )
        .unwrap();
    (*model.info(), scores, found)
}

/// Each row's scores from a model with the same parameters that never saw it.
fn refits(mut options: Options, tuned: &Info) -> Vec<f32> {
    options.gamma = (tuned.gamma > 0.0).then_some(tuned.gamma);
    options.degree = (tuned.degree > 0).then_some(tuned.degree);
    options.lambda = (tuned.lambda > 0.0).then_some(tuned.lambda);
    (0..ROWS)
        .flat_map(|row| fit(&options, row, |_, _| vec![]).1[row * LABELS..][..LABELS].to_vec())
        .collect()
}

fn truth() -> Vec<f32> {
    let relevant = |row: &[f32]| {
        row[..LABELS]
            .iter()
            .map(|&value| f32::from(value > 0.0))
            .collect::<Vec<_>>()
    };
    generated().chunks(FEATURES).flat_map(relevant).collect()
}

/// A refit would fit its scaling again, which leave-one-out does not.
fn unscaled(learner: Learner, kernel: Kernel) -> Options {
    Options {
        kernel,
        scaling: Scaling::None,
        ..Options::new(learner)
    }
}

#[test]
fn smlc_leaves_one_out_as_a_refit_does() {
    for kernel in [Kernel::Rbf, Kernel::Polynomial] {
        let options = unscaled(Learner::Smlc, kernel);
        let (info, _, scores) = fit(&options, ROWS, |info, own| {
            cast(carve(own, smlc::sizes(info, 1)).unwrap()[0]).to_vec()
        });
        assert_eq!(scores.len(), ROWS * LABELS);
        for (score, refit) in scores.iter().zip(refits(options, &info)) {
            assert!((score - refit).abs() < 1e-6, "{score} {refit}");
        }
    }
}

#[test]
fn kernel_ridge_leaves_one_out_as_a_refit_does() {
    for kernel in [Kernel::Rbf, Kernel::Polynomial, Kernel::Linear] {
        let options = unscaled(Learner::Ridge, kernel);
        let (info, _, misses) = fit(&options, ROWS, ridge::final_misses);
        assert_eq!(misses.len(), ROWS * LABELS);

        for ((miss, truth), refit) in misses.iter().zip(truth()).zip(refits(options, &info)) {
            assert!(
                (truth - miss - refit).abs() < 5e-4,
                "{} {refit}",
                truth - miss
            );
        }
    }
}

#[test]
fn kernel_ridge_takes_the_parameters_whose_refits_miss_least() {
    let options = unscaled(Learner::Ridge, Kernel::Rbf);
    let (tuned, ..) = fit(&options, ROWS, |_, _| vec![]);
    let error = |&(gamma, lambda): &(f32, f32)| {
        let scores = refits(
            options,
            &Info {
                gamma,
                lambda,
                ..tuned
            },
        );
        scores
            .iter()
            .zip(truth())
            .map(|(score, truth)| (score - truth).powi(2))
            .sum::<f32>()
            .to_bits()
    };
    let candidates =
        [0.5, 1.0, 2.0].map(|gamma| [0.01, 0.1, 0.3, 1.0, 3.0].map(|lambda| (gamma, lambda)));
    assert_eq!(
        candidates.concat().into_iter().min_by_key(error),
        Some((tuned.gamma, tuned.lambda))
    );
}

//! Prototypes against their mathematics, read from the model's bytes as the manual describes them.

use labelmeter::ErrorKind::ModelLimitTooSmall;
use labelmeter::learn::*;

use crate::{plain::*, support::*};

struct Parts {
    centres: Matrix,
    /// A row for each centre, and last the bias.
    coefficients: Matrix,
}

fn read(model: &[u8]) -> Parts {
    let Info {
        features,
        labels,
        centres,
        ..
    } = info(model);
    let mut rest = &model[80 + 8 * features..];
    let [bias, halves, tags, steps] = [
        4 * labels,
        2 * centres * labels,
        8 * centres,
        centres * features,
    ]
    .map(|size| rest.split_off(..size.next_multiple_of(4)).unwrap());
    let half = |&bytes: &[u8; 2]| {
        let bits = i32::from(u16::from_le_bytes(bytes));
        let magnitude = f64::from(1024 + bits % 1024) * 2_f64.powi((bits >> 10) % 32 - 25);
        f64::from(bits != 0) * magnitude * f64::from(1 - 2 * (bits >> 15))
    };
    let weights: Vec<_> = halves
        .as_chunks()
        .0
        .iter()
        .take(centres * labels)
        .map(half)
        .collect();
    let centre = |(steps, tag): (&[u8], &[f64])| {
        steps
            .iter()
            .map(|&it| f64::from(it as i8) * tag[0])
            .collect()
    };
    Parts {
        centres: steps
            .chunks(features)
            .zip(floats(tags).chunks(2))
            .map(centre)
            .collect(),
        coefficients: matrix(&[weights, floats(bias)].concat(), labels),
    }
}

/// Each row's similarity to each centre, and then a 1.
fn design(rows: &Matrix, centres: &Matrix, gamma: f32) -> Matrix {
    let similarity = |x: &[f64], z: &[f64]| {
        (-f64::from(gamma) * (dot(x, x) - 2.0 * dot(x, z) + dot(z, z))).exp()
    };
    let row = |x: &Vec<f64>| {
        centres
            .iter()
            .map(|z| similarity(x, z))
            .chain([1.0])
            .collect()
    };
    rows.iter().map(row).collect()
}

/// The best coefficients for these centres, and the objective that they reach.
fn best(model: &Info, centres: &Matrix, data: &Data) -> (Matrix, f64) {
    let design = design(&scaled(model.scaling, data, data), centres, model.gamma);
    let (columns, truth) = (transposed(&design), matrix(&data.truth, data.labels));
    let sides = product(&columns, &truth);
    let mut system = product(&columns, &design);
    for (row, penalty) in system
        .iter_mut()
        .zip(self::design(centres, centres, model.gamma))
    {
        for (cell, penalty) in row.iter_mut().zip(&penalty[..centres.len()]) {
            *cell += f64::from(model.lambda) * penalty;
        }
    }
    system
        .iter_mut()
        .zip(&sides)
        .for_each(|(row, side)| row.extend(side));
    let solution = solve(system);
    let objective = truth.concat().iter().sum::<f64>() - dot(&solution.concat(), &sides.concat());
    (solution, objective)
}

fn within(centres: usize, data: &Data) -> Options {
    Options::new(Learner::Prototypes).max_model_size(prototypes_size(
        data.features,
        data.labels,
        centres,
    ))
}

#[test]
fn scores_are_the_expansion_with_the_best_coefficients() {
    let (training, test) = (
        Data::generated(130, 11, 19, 1),
        Data::generated(30, 11, 19, 2),
    );
    for (centres, scaling) in [
        (1, Scaling::Unit),
        (15, Scaling::None),
        (16, Scaling::MinMax),
        (51, Scaling::Unit),
    ] {
        let model = train(
            &within(centres, &training).scaling(scaling),
            &training.examples(),
        );
        let (parts, (scores, predictions)) = (read(&model), predict(&model, &test.dense()));
        let terms = design(
            &scaled(scaling, &training, &test),
            &parts.centres,
            info(&model).gamma,
        );
        assert_close(
            &scores,
            &flat(product(&terms, &parts.coefficients)),
            2e-5,
            centres,
        );
        let (solution, _) = best(&info(&model), &parts.centres, &training);
        assert_close(&scores, &flat(product(&terms, &solution)), 5e-3, centres);
        assert!(
            scores
                .iter()
                .map(|&score| u8::from(score > 0.5))
                .eq(predictions)
        );
    }
}

/// Clustering cannot see which feature the label depends on, so only the descent can get here.
#[test]
fn the_centres_move_to_a_minimum_of_the_objective() {
    let data = Data::generated(200, 12, 2, 3);
    let model = train(&within(4, &data).gamma(1.0).lambda(1.0), &data.examples());
    let centres = read(&model).centres;
    let objective = |centres: &Matrix| best(&info(&model), centres, &data).1;
    let reached = objective(&centres);
    for (centre, feature) in (0..4).flat_map(|centre| (0..12).map(move |feature| (centre, feature)))
    {
        for step in [-0.1, 0.1] {
            let mut moved = centres.clone();
            moved[centre][feature] += step;
            assert!(objective(&moved) > 0.995 * reached, "{centre} {feature}");
        }
    }
}

#[test]
fn the_model_has_as_many_centres_as_fit() {
    let data = Data::generated(20, 5, 3, 4);
    let limited = |limit| Options::new(Learner::Prototypes).max_model_size(limit);
    let least = prototypes_size(5, 3, 1);
    for limit in [0, least - 1] {
        let refusal = Trainer::new(&limited(limit), data.examples().shape()).unwrap_err();
        assert_eq!(refusal.kind(), ModelLimitTooSmall);
    }
    for limit in least..least + 45 {
        let model = train(&limited(limit).gamma(1.0).lambda(1.0), &data.examples());
        let size = |more| prototypes_size(5, 3, info(&model).centres + more);
        assert!(model.len() == size(0) && size(0) <= limit && limit < size(1));
    }
    let size = |options, rows| {
        Trainer::new(&options, Shape::dense(rows, 5, 3))
            .unwrap()
            .model_size()
    };
    assert_eq!(size(limited(usize::MAX), 20), prototypes_size(5, 3, 20));
    assert_eq!(size(limited(usize::MAX), 999), prototypes_size(5, 3, 256));
    assert_eq!(
        size(Options::new(Learner::Prototypes), 999),
        prototypes_size(5, 3, 64)
    );
}

#[test]
fn the_workspace_does_not_grow_with_the_rows() {
    let [few, many] = [100, 100_000_000].map(|rows| {
        let trainer = Trainer::new(
            &Options::new(Learner::Prototypes),
            Shape::dense(rows, 500, 20),
        );
        trainer.unwrap().workspace_size()
    });
    assert!(few == many && many < 2 << 20, "{few} {many}");
}

/// With so many rows, a job sums several blocks.
#[test]
fn threads_do_not_change_the_sums_of_many_rows() {
    let data = Data::generated(830, 3, 2, 5);
    let expected = train(&within(3, &data), &data.examples());
    assert!(
        try_train(&within(3, &data).threads(4), &data.examples(), &mut Serial).unwrap() == expected
    );
}

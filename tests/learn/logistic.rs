//! Logistic regression against Newton's method with the whole Hessian.

use labelmeter::learn::*;

use crate::{plain::*, support::*};

fn chance(row: &[f64], weights: &[f64]) -> f64 {
    1.0 / (1.0 + (-dot(row, weights)).exp())
}

/// The rows end with a 1, whose weight has no penalty.
fn optimum(rows: &Matrix, truth: &[f64], lambda: f64) -> Vec<f64> {
    let size = rows[0].len();
    let mut weights = vec![0.0; size];
    for _ in 0..15 {
        let mut system = vec![vec![0.0; size + 1]; size];
        for (index, equation) in system.iter_mut().enumerate() {
            if index + 1 < size {
                (equation[index], equation[size]) = (lambda, -lambda * weights[index]);
            }
            for (row, truth) in rows.iter().zip(truth) {
                let chance = chance(row, &weights);
                let terms = row.iter().map(|value| chance * (1.0 - chance) * value);
                for (cell, term) in equation.iter_mut().zip(terms.chain([truth - chance])) {
                    *cell += row[index] * term;
                }
            }
        }
        weights
            .iter_mut()
            .zip(solve(system))
            .for_each(|(weight, step)| *weight += step[0]);
    }
    weights
}

#[test]
fn each_label_gets_the_optimum_from_dense_and_sparse_rows() {
    let (mut training, mut test) = (Data::generated(90, 7, 11, 1), Data::generated(30, 7, 11, 2));
    for data in [&mut training, &mut test] {
        data.values
            .iter_mut()
            .step_by(7)
            .for_each(|far| *far += 300.0);
    }
    for (scaling, lambda) in [
        (Scaling::Unit, 1.0),
        (Scaling::MinMax, 0.01),
        (Scaling::None, 3.0),
    ] {
        let [rows, queries] = [&training, &test].map(|data| -> Matrix {
            let rows = scaled(scaling, &training, data).into_iter();
            rows.map(|row| [row, vec![1.0]].concat()).collect()
        });
        let scores = |truth: &Vec<f64>| {
            let weights = optimum(&rows, truth, lambda);
            queries
                .iter()
                .map(|query| chance(query, &weights))
                .collect()
        };
        let labels = transposed(&matrix(&training.truth, 11));
        let expected = flat(transposed(&labels.iter().map(scores).collect()));

        let options = Options::new(Learner::Logistic)
            .scaling(scaling)
            .lambda(lambda as f32);
        let model = train(&options, &training.examples());
        assert!(info(&model).converged && model == train(&options, &training.sparse().examples()));
        assert_close(&predict(&model, &test.dense()).0, &expected, 2e-4, scaling);

        let cut_short = info(&train(&options.max_epochs(1), &training.examples()));
        assert!(!cut_short.converged && cut_short.epochs == 1);
    }
}

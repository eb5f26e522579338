//! Each learner against its mathematics, written plainly in double precision.

use labelmeter::ErrorKind;
use labelmeter::learn::*;

use crate::{plain::*, support::*};

/// Each row of `data` against each training row.
fn kernel(info: &Info, training: &Data, data: &Data) -> Matrix {
    let stored = scaled(info.scaling, training, training);
    let distance = |x: &[f64], z: &[f64], power| {
        x.iter()
            .zip(z)
            .map(|(x, z)| (x - z).abs().powi(power))
            .sum::<f64>()
    };
    let total: f64 = stored
        .iter()
        .flat_map(|x| stored.iter().map(|z| distance(x, z, 1)))
        .sum();
    let mean_distance = total / (stored.len() * (stored.len() - 1)) as f64;
    let value = |x: &[f64], z: &[f64]| match info.kernel {
        Kernel::Linear => dot(x, z),
        Kernel::Polynomial => (dot(x, z) + f64::from(info.coef0)).powi(info.degree as i32),
        Kernel::Rbf => (-f64::from(info.gamma) * distance(x, z, 2)).exp(),
        _ => (-f64::from(info.gamma) * distance(x, z, 1) / mean_distance).exp(),
    };
    scaled(info.scaling, training, data)
        .iter()
        .map(|x| stored.iter().map(|z| value(x, z)).collect())
        .collect()
}

fn smlc_scores(similarities: &Matrix, training: &Data) -> Matrix {
    let labels = transposed(&matrix(&training.truth, training.labels));
    let scores = |row: &Vec<f64>| {
        labels
            .iter()
            .map(|label| dot(row, label) / row.iter().sum::<f64>())
            .collect()
    };
    similarities.iter().map(scores).collect()
}

fn leave_one_out(info: &Info, data: &Data) -> Matrix {
    let mut similarities = kernel(info, data, data);
    (0..data.rows()).for_each(|row| similarities[row][row] = 0.0);
    smlc_scores(&similarities, data)
}

#[test]
fn smlc_scores_and_set_sizes_are_as_defined() {
    let (training, test) = (Data::generated(70, 6, 5, 1), Data::generated(40, 6, 5, 2));
    for kind in [Kernel::Rbf, Kernel::Polynomial, Kernel::Laplacian] {
        let model = train(
            &options(Learner::Smlc, |o| {
                (o.kernel, o.rule) = (kind, Rule::SetSize)
            }),
            &training.examples(),
        );
        let (scores, predictions) = predict(&model, &test.dense());
        let similarities = kernel(&info(&model), &training, &test);
        assert_close(
            &scores,
            &flat(smlc_scores(&similarities, &training)),
            1e-5,
            kind,
        );

        for ((similarities, scores), predictions) in similarities
            .iter()
            .zip(scores.chunks(5))
            .zip(predictions.chunks(5))
        {
            let mut totals = [0.0; 6];
            for (similarity, truth) in similarities.iter().zip(training.truth.chunks(5)) {
                totals[usize::from(truth.iter().sum::<u8>())] += similarity;
            }
            let size = (0..6)
                .max_by(|&a, &b| f64::total_cmp(&totals[a], &totals[b]))
                .unwrap();
            let in_top =
                |score: &f32| u8::from(scores.iter().filter(|&other| other > score).count() < size);
            assert_eq!(predictions, scores.iter().map(in_top).collect::<Vec<_>>());
        }
    }
}

#[test]
fn smlc_takes_the_gamma_with_the_best_leave_one_out_average_precision() {
    let data = Data::generated(120, 6, 5, 15);
    let precision = |gamma| {
        let fixed = info(&train(
            &options(Learner::Smlc, |o| o.gamma = Some(gamma)),
            &data.examples(),
        ));
        five_metrics(&data, &flat(leave_one_out(&fixed, &data)), &data.truth)[4]
    };
    let best = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0]
        .into_iter()
        .max_by(|&a, &b| precision(a).total_cmp(&precision(b)));
    assert_eq!(
        Some(info(&train(&Options::default(), &data.examples())).gamma),
        best
    );
}

#[test]
fn an_added_example_counts_as_a_trained_one() {
    let (all, test) = (Data::generated(50, 6, 5, 3), Data::generated(20, 6, 5, 4));
    let options = options(Learner::SmlcPoly, |o| {
        (o.scaling, o.degree, o.rule) = (Scaling::None, Some(4), Rule::SetSize)
    });
    for layout in 0..2 {
        let trained = |data: &Data| {
            train(
                &options,
                &[data.examples(), data.sparse().examples()][layout],
            )
        };
        let mut bytes = trained(&all.select(0..15));
        for rows in [15..16, 16..17, 17..17, 17..50] {
            let more = all.select(rows.clone());
            let size = Model::open(&bytes)
                .unwrap()
                .size_with(&more.examples())
                .unwrap();
            let mut workspace = vec![0; Model::open(&bytes).unwrap().workspace_size(1)];
            if size > bytes.len() {
                bytes.resize(size - 1, 0xff);
                let before = bytes.clone();
                assert_eq!(
                    Model::add(&mut bytes, &more.examples(), &mut workspace)
                        .unwrap_err()
                        .kind(),
                    ErrorKind::OutputTooSmall
                );
                assert!(bytes == before);
            }
            bytes.resize(size, 0xff);
            Model::add(&mut bytes, &more.examples(), &mut workspace).unwrap();
            assert!(bytes == trained(&all.select(0..rows.end)));
        }
    }

    let mut workspace = vec![0; 1 << 16];
    let mut refusal = |learner, more: &Data| {
        let mut bytes = train(&Options::new(learner), &all.examples());
        Model::add(&mut bytes, &more.examples(), &mut workspace)
            .unwrap_err()
            .kind()
    };
    assert_eq!(refusal(Learner::Ridge, &test), ErrorKind::NotIncremental);
    assert_eq!(
        refusal(Learner::Smlc, &Data::generated(1, 7, 5, 0)),
        ErrorKind::FeaturesDiffer
    );
    assert_eq!(
        refusal(Learner::Smlc, &Data::generated(1, 6, 4, 0)),
        ErrorKind::ShapeMismatch
    );
}

#[test]
fn adding_keeps_the_scaling_and_the_threshold() {
    let (all, test) = (Data::generated(60, 6, 5, 5), Data::generated(20, 6, 5, 6));
    let first = all.select(0..40);
    let mut bytes = train(&Options::default(), &first.examples());
    let fitted = bytes[80..][..4 * (2 * 6 + 5 + 6)].to_vec();
    bytes.resize(1 << 16, 0);
    Model::add(
        &mut bytes,
        &all.select(40..60).sparse().examples(),
        &mut [0; 4096],
    )
    .unwrap();
    assert!(bytes[80..].starts_with(&fitted));

    let (stored, gamma) = (
        scaled(Scaling::Unit, &first, &all),
        f64::from(info(&bytes).gamma),
    );
    let similarities = |x: &Vec<f64>| {
        stored
            .iter()
            .map(|z| (2.0 * gamma * dot(x, z)).exp())
            .collect()
    };
    let expected = smlc_scores(
        &scaled(Scaling::Unit, &first, &test)
            .iter()
            .map(similarities)
            .collect(),
        &all,
    );
    assert_close(
        &predict(&bytes, &test.dense()).0,
        &flat(expected),
        1e-5,
        "added",
    );
}

#[test]
fn the_threshold_is_a_ridge_regression_on_leave_one_out_cuts() {
    let (training, test) = (Data::generated(80, 6, 5, 7), Data::generated(200, 6, 5, 8));
    let model = train(&Options::default(), &training.examples());
    let scores = leave_one_out(&info(&model), &training);
    let means: Vec<_> = transposed(&scores)
        .iter()
        .map(|column| mean(column))
        .collect();
    let centred = |row: &Vec<f64>| {
        row.iter()
            .zip(&means)
            .map(|(score, mean)| score - mean)
            .collect::<Vec<_>>()
    };
    let design = transposed(&scores.iter().map(centred).collect());
    let ridge = mean(
        &design
            .iter()
            .map(|column| dot(column, column))
            .collect::<Vec<_>>(),
    );

    let best_cut = |(scores, truth): (&Vec<f64>, &[u8])| {
        let mut sorted = scores.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let margin = (ridge / 80.0).sqrt();
        let middles = sorted.windows(2).map(mean);
        let cuts = [sorted[0] + margin]
            .into_iter()
            .chain(middles)
            .chain([sorted[4] - margin]);
        cuts.min_by_key(|cut| {
            scores
                .iter()
                .zip(truth)
                .filter(|&(score, &cell)| u8::from(score > cut) != cell)
                .count()
        })
        .unwrap()
    };
    let cuts: Vec<_> = scores
        .iter()
        .zip(training.truth.chunks(5))
        .map(best_cut)
        .collect();
    let equation = |k: usize| {
        let mut row: Vec<_> = design
            .iter()
            .chain([&cuts])
            .map(|other| dot(&design[k], other))
            .collect();
        row[k] += ridge;
        row
    };
    let weights = solve((0..5).map(equation).collect()).concat();

    let (scores, predictions) = predict(&model, &test.dense());
    for (scores, predictions) in matrix(&scores, 5).iter().zip(predictions.chunks(5)) {
        let cut = mean(&cuts) + dot(&weights, &centred(scores));
        assert_eq!(
            predictions,
            scores
                .iter()
                .map(|&score| u8::from(score > cut))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn mlknn_is_as_defined() {
    let (training, test) = (
        Data::generated(90, 12, 40, 9),
        Data::generated(30, 12, 40, 10),
    );
    let stored = scaled(Scaling::MinMax, &training, &training);
    for k in [1, 7, 32, 33, 89] {
        let votes = |x: &[f64], own: usize, label: usize| {
            let distance = |&row: &usize| {
                (dot(x, x) - 2.0 * dot(x, &stored[row]) + dot(&stored[row], &stored[row])).to_bits()
            };
            let mut rows: Vec<_> = (0..90).filter(|&row| row != own).collect();
            rows.sort_by_cached_key(distance);
            rows[..k]
                .iter()
                .filter(|&&row| training.truth[row * 40 + label] == 1)
                .count()
        };
        let model = train(
            &options(Learner::MlKnn, |o| (o.neighbours, o.smoothing) = (k, 0.5)),
            &training.examples(),
        );
        let (scores, predictions) = predict(&model, &test.dense());
        for label in [0, 31, 39] {
            let mut counts = [vec![0.0; k + 1], vec![0.0; k + 1]];
            (0..90).for_each(|row| {
                counts[usize::from(training.truth[row * 40 + label])]
                    [votes(&stored[row], row, label)] += 1.0
            });
            for (row, x) in scaled(Scaling::MinMax, &training, &test).iter().enumerate() {
                let [without, with] = counts.each_ref().map(|counts| {
                    let rows: f64 = counts.iter().sum();
                    (0.5 + rows) / 91.0 * (0.5 + counts[votes(x, usize::MAX, label)])
                        / (0.5 * (k + 1) as f64 + rows)
                });
                assert_close(
                    &[scores[row * 40 + label]],
                    &[(with / (with + without)) as f32],
                    1e-6,
                    k,
                );
                assert_eq!(predictions[row * 40 + label], u8::from(with > without));
            }
        }
    }
}

#[test]
fn kernel_ridge_solves_its_bordered_system() {
    let (training, test) = (
        Data::generated(110, 6, 50, 11),
        Data::generated(20, 6, 50, 12),
    );
    for kind in [
        Kernel::Laplacian,
        Kernel::Rbf,
        Kernel::Polynomial,
        Kernel::Linear,
    ] {
        let model = train(
            &options(Learner::Ridge, |o| (o.kernel, o.lambda) = (kind, Some(0.3))),
            &training.examples(),
        );
        // [K + λI, 1; 1ᵀ, 0] [A; b] = [Y; 0]
        let mut system = kernel(&info(&model), &training, &training);
        for (index, (row, truth)) in system
            .iter_mut()
            .zip(matrix(&training.truth, 50))
            .enumerate()
        {
            row[index] += 0.3;
            row.push(1.0);
            row.extend(truth);
        }
        system.push([vec![1.0; 110], vec![0.0; 51]].concat());
        let labels = transposed(&solve(system));
        let scores = |row: &Vec<f64>| {
            labels
                .iter()
                .map(|label| dot(row, label) + label[110])
                .collect()
        };
        let expected = kernel(&info(&model), &training, &test)
            .iter()
            .map(scores)
            .collect();
        assert_close(
            &predict(&model, &test.dense()).0,
            &flat(expected),
            1e-4,
            kind,
        );
    }
}

/// Exact coordinate ascent on the dual, with one multiplier for each pair of labels of each row.
/// Returns the optimal objective and each row's coefficients.
fn solve_rank_svm(kernel: &Matrix, data: &Data, cost: f64) -> (f64, Matrix) {
    let mut pairs = vec![];
    for (row, truth) in data.truth.chunks(data.labels).enumerate() {
        let (relevant, irrelevant): (Vec<_>, Vec<_>) =
            (0..data.labels).partition(|&label| truth[label] == 1);
        let bound = cost / (relevant.len() * irrelevant.len()) as f64;
        pairs.extend(
            relevant
                .iter()
                .flat_map(|&k| irrelevant.iter().map(move |&l| (row, k, l, bound, 0.0))),
        );
    }
    let mut beta = vec![vec![0.0; kernel.len()]; data.labels];
    let slack = |beta: &Matrix, row: usize, k: usize, l: usize| {
        1.0 - dot(&kernel[row], &beta[k]) + dot(&kernel[row], &beta[l])
    };
    loop {
        for &mut (row, k, l, bound, ref mut alpha) in &mut pairs {
            let next =
                (*alpha + slack(&beta, row, k, l) / (2.0 * kernel[row][row])).clamp(0.0, bound);
            beta[k][row] += next - *alpha;
            beta[l][row] -= next - *alpha;
            *alpha = next;
        }
        let norm = |beta: &Vec<f64>| {
            kernel
                .iter()
                .zip(beta)
                .map(|(row, own)| own * dot(row, beta))
                .sum::<f64>()
        };
        let penalty = beta.iter().map(norm).sum::<f64>() / 2.0;
        let primal = penalty
            + pairs
                .iter()
                .map(|&(row, k, l, bound, _)| bound * slack(&beta, row, k, l).max(0.0))
                .sum::<f64>();
        if primal - (pairs.iter().map(|pair| pair.4).sum::<f64>() - penalty) < 1e-7 * primal {
            return (primal, beta);
        }
    }
}

#[test]
fn rank_svm_agrees_with_an_independent_solver() {
    // The linear kernel takes one path with fewer features than rows, and another with more.
    for (kind, features) in [
        (Kernel::Rbf, 5),
        (Kernel::Polynomial, 5),
        (Kernel::Linear, 10),
        (Kernel::Linear, 35),
    ] {
        let (training, test) = (
            Data::generated(30, features, 4, 13),
            Data::generated(20, features, 4, 14),
        );
        let mut options = options(Learner::RankSvm, |o| (o.kernel, o.cost) = (kind, 2.0));
        let rough = info(&train(&options, &training.examples()));
        let with_bias = |data| -> Matrix {
            kernel(&rough, &training, data)
                .iter()
                .map(|row| row.iter().map(|value| value + 1.0).collect())
                .collect()
        };
        let (optimum, beta) = solve_rank_svm(&with_bias(&training), &training, 2.0);
        let excess = 1.0 - optimum as f32 / rough.objective;
        assert!(
            rough.converged
                && -1e-5 < excess
                && excess <= rough.duality_gap
                && rough.duality_gap <= 0.01
        );

        (options.tolerance, options.max_epochs) = (2e-4, 100_000);
        let model = train(&options, &training.examples());
        assert_close(
            &[info(&model).objective / optimum as f32],
            &[1.0],
            2e-4,
            kind,
        );
        let expected = with_bias(&test)
            .iter()
            .map(|row| beta.iter().map(|beta| dot(row, beta)).collect())
            .collect();
        assert_close(
            &predict(&model, &test.dense()).0,
            &flat(expected),
            0.02,
            kind,
        );

        options.max_epochs = 2;
        let cut_short = info(&train(&options, &training.examples()));
        assert!(!cut_short.converged && cut_short.epochs == 2 && cut_short.duality_gap > 0.01);
    }
}

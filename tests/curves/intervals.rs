//! Replicates against sorting again, and intervals against tables and against the truth.

use fastrand::Rng;
use labelmeter::{
    Batch, Direction, ErrorKind, Family, Interval, MAX_GROUPS, Metric, Options, Score,
    SortedScores, Verdict, affordable_groups, group_of,
};

use crate::rows::{Rows, assert_close, evaluate, pick};
use crate::support::*;

fn leave_out<S: Score>(
    (sorted, labels): (&mut Sorted, usize),
    batch: &Batch<S>,
    groups: (&[u8], usize),
    metrics: &[Metric],
) -> labelmeter::Result<Vec<f64>> {
    let mut scratch = vec![u64::MAX; SortedScores::words_to_leave_out(labels, groups.1)?];
    Ok(sorted
        .leave_out(batch, groups, metrics, &mut scratch)?
        .collect())
}

#[test]
fn a_replicate_is_the_value_of_the_other_rows() {
    fn check<S: Drawn>() {
        let questions = curve_questions(0).map(|(metric, _)| metric);
        let metrics: Vec<_> = questions.collect();
        for seed in 0..60 {
            let random = &mut Rng::with_seed(seed);
            let sample = Sample::<S>::generate(random);
            let (rows, groups) = (&sample.rows, pick(random, &[1, 2, 7]));
            let group_of_row: Vec<_> = (0..rows.len()).map(|_| random.u8(..groups as u8)).collect();
            let sorted = (&mut sample.sort(), rows.labels);
            let found =
                leave_out(sorted, &sample.batch(), (&group_of_row, groups), &metrics).unwrap();
            // Dense scores in the same order, with the unlisted ones last.
            let levels = levels(&cells(rows, None));
            let place = |score: &f64| {
                levels
                    .iter()
                    .position(|it| *it == Some(*score))
                    .unwrap_or(levels.len())
            };
            let scores = rows
                .scores
                .iter()
                .map(|score| -(place(score) as f64))
                .collect();
            let dense = Rows {
                scores,
                ..rows.clone()
            };
            for group in 0..groups {
                let others = (0..rows.len()).filter(|&row| usize::from(group_of_row[row]) != group);
                let others = dense.select(&others.collect::<Vec<_>>());
                let mut again = sort(rows.labels, &sample.options, &others.batch());
                for (&metric, found) in metrics.iter().zip(found.chunks(groups)) {
                    let found = Some(found[group]).filter(|it| !it.is_nan());
                    assert_close(
                        found,
                        exact(&mut again, metric, None),
                        1e-10,
                        (S::TYPE, seed, metric, group),
                    );
                }
            }
        }
    }
    for_every_type!(check);
}

#[test]
fn bad_groups_and_metrics_are_refused() {
    let rows = Rows::generate(&mut Rng::with_seed(1), 3, 2, &curves());
    let mut sorted = sort(2, &curves(), &rows.batch());
    for (group_of_row, groups, metric, kind) in [
        (&[0, 1][..], 2, Metric::MacroAp, ErrorKind::ShapeMismatch),
        (&[0, 1, 2], 2, Metric::MacroAp, ErrorKind::InvalidOption),
        (
            &[0, 1, 2],
            MAX_GROUPS + 1,
            Metric::MacroAp,
            ErrorKind::InvalidOption,
        ),
        (&[0, 1, 2], 3, Metric::LabelAp, ErrorKind::WrongArgument),
        (&[0, 1, 2], 3, Metric::MacroF1, ErrorKind::FamilyNotEnabled),
    ] {
        let found = leave_out(
            (&mut sorted, 2),
            &rows.batch(),
            (group_of_row, groups),
            &[metric],
        );
        assert_eq!(found.unwrap_err().kind(), kind);
    }
    for (replicates, level, kind) in [
        (&[0.5][..], 0.95, ErrorKind::TooFewGroups),
        (&[0.5, f64::NAN], 0.95, ErrorKind::Undefined),
        (&[0.5, 0.6], 1.0, ErrorKind::InvalidOption),
        (&[0.5, 0.6], f64::NAN, ErrorKind::InvalidOption),
    ] {
        assert_eq!(
            Interval::of(0.5, replicates, level).unwrap_err().kind(),
            kind
        );
    }
}

#[test]
fn with_one_and_two_degrees_of_freedom_students_t_has_its_closed_forms() {
    for value in [1e-9, 0.3, 1.0, 7.0, 1e6] {
        let two = Interval::of(value, &[-1.0, 1.0], 0.9).unwrap();
        assert_eq!(two.standard_error, 1.0);
        assert_close(
            Some(two.high - value),
            Some((0.45 * std::f64::consts::PI).tan()),
            1e-9,
            value,
        );
        assert_close(
            Some(two.p),
            Some(1.0 - value.atan() / std::f64::consts::FRAC_PI_2),
            1e-12,
            value,
        );
        let three = Interval::of(value, &[0.0, 0.0, 1.5], 0.9).unwrap();
        assert_close(
            Some(three.p),
            Some(1.0 - value / (2.0 + value * value).sqrt()),
            1e-12,
            value,
        );
    }
}

#[test]
fn a_verdict_heeds_the_direction() {
    let verdict = |b: f64, replicates: [f64; 3], direction| {
        let interval = Interval::of_difference((0.5, &[0.4, 0.5, 0.6]), (b, &replicates), 0.95);
        interval.unwrap().verdict(direction)
    };
    assert_eq!(
        verdict(0.5, [0.4, 0.5, 0.6], Direction::Higher),
        Verdict::Same
    );
    assert_eq!(
        verdict(0.6, [0.6, 0.5, 0.7], Direction::Higher),
        Verdict::Unclear
    );
    assert_eq!(
        verdict(0.6, [0.5, 0.601, 0.7], Direction::Higher),
        Verdict::Better
    );
    assert_eq!(
        verdict(0.6, [0.5, 0.601, 0.7], Direction::Lower),
        Verdict::Worse
    );
    assert_eq!(
        verdict(0.4, [0.3, 0.401, 0.5], Direction::Lower),
        Verdict::Better
    );
}

#[test]
fn large_totals_get_fewer_groups() {
    let sizes = [0, 1 << 20, 8 << 20, 64 << 20, 256 << 20, usize::MAX];
    assert_eq!(sizes.map(affordable_groups), [100, 100, 32, 10, 4, 2]);
}

const SIMULATED: [Metric; 6] = [
    Metric::MacroAp,
    Metric::MacroRocAuc,
    Metric::MacroF1,
    Metric::MicroF1,
    Metric::HammingLoss,
    Metric::RankingLoss,
];

/// Generated rows of six labels under a model, and under the same with more noise.
fn two_models(random: &mut Rng, rows: usize) -> [Rows; 2] {
    let truth: Vec<_> = (0..6 * rows)
        .map(|cell| u8::from(random.usize(..20) < 2 + cell % 6))
        .collect();
    let mut noise = || random.f64() + random.f64() + random.f64() - 1.5;
    let a: Vec<_> = truth
        .iter()
        .map(|&it| 0.1 + 0.7 * f64::from(it) + noise())
        .collect();
    let b = a.iter().map(|score| score + 0.5 * noise()).collect();
    [a, b].map(|scores| Rows {
        labels: 6,
        truth: truth.clone(),
        scores,
        weights: None,
    })
}

/// Each simulated metric's value and replicates.
fn jackknife(rows: &Rows, groups: usize) -> Vec<(f64, Vec<f64>)> {
    let options = Options::new().families(Family::Five | Family::Sets);
    let (batch, (of_curves, others)) = (rows.batch(), SIMULATED.split_at(2));
    let (all, mut sorted) = (evaluate(6, &options, &batch), sort(6, &options, &batch));
    let group_of_row: Vec<_> = (0..rows.len() as u64)
        .map(|row| group_of(row, groups) as u8)
        .collect();
    let replicates =
        leave_out((&mut sorted, 6), &batch, (&group_of_row, groups), of_curves).unwrap();
    let without = |group| {
        let (own, mut rest) = (
            Vec::from_iter((group..rows.len()).step_by(groups)),
            all.clone(),
        );
        rest.subtract(&rows.select(&own).evaluate(&options))
            .unwrap();
        rest
    };
    let rests: Vec<_> = (0..groups).map(without).collect();
    let of_curves = of_curves.iter().zip(replicates.chunks(groups));
    let of_curves = of_curves.map(|(&metric, own)| (sorted.value(metric).unwrap(), own.into()));
    let others = others.iter().map(|&metric| {
        (
            all.value(metric).unwrap(),
            rests.iter().map(|it| it.value(metric).unwrap()).collect(),
        )
    });
    of_curves.chain(others).collect()
}

#[test]
fn intervals_of_differences_hold_the_truth_as_often_as_they_say() {
    const DRAWS: usize = 800;
    let random = &mut Rng::with_seed(1);
    let [a, b] = two_models(random, 100_000).map(|rows| jackknife(&rows, 2));
    let truths: Vec<_> = a.iter().zip(&b).map(|(a, b)| b.0 - a.0).collect();
    let mut held = [0; SIMULATED.len()];
    for _ in 0..DRAWS {
        let [a, b] = two_models(random, 300).map(|rows| jackknife(&rows, MAX_GROUPS));
        for ((held, truth), (a, b)) in held.iter_mut().zip(&truths).zip(a.iter().zip(&b)) {
            let interval = Interval::of_difference((a.0, &a.1), (b.0, &b.1), 0.95).unwrap();
            *held += usize::from((interval.low..=interval.high).contains(truth));
        }
    }
    let shares = held.map(|held| held as f64 / DRAWS as f64);
    println!("{SIMULATED:?}: {shares:?}");
    assert!(
        shares.iter().all(|share| (0.93..=0.98).contains(share)),
        "{shares:?}"
    );
}

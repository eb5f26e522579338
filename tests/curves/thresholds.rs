//! Chosen thresholds keep their promise, and no other threshold does better.

use fastrand::Rng;
use labelmeter::{
    Aim, Batch, Caveat, ChosenThreshold, Decision, ErrorKind, Family, Goal, LabelSets, Metric,
    Options, Scores,
};

use crate::rows::{Owned, assert_close, evaluate, value};
use crate::support::*;

fn apply<S: Drawn>(sample: &Sample<S>, decision: Decision) -> Owned {
    let options = sample.options.families(Family::Sets).decision(decision);
    evaluate(sample.rows.labels, &options, &sample.batch())
}

/// Every threshold that makes a difference to the cells, from the top.
fn candidates(cells: &[Cell]) -> Vec<f64> {
    [f64::INFINITY]
        .into_iter()
        .chain(levels(cells).into_iter().flatten())
        .collect()
}

#[test]
fn the_f_measure_is_the_evaluators_and_the_best() {
    fn check<S: Drawn>() {
        for seed in 0..120 {
            let sample = Sample::<S>::generate(&mut Rng::with_seed(seed));
            let (mut sorted, labels) = (sample.sort(), sample.rows.labels);
            let thresholds = candidates(&cells(&sample.rows, None));
            let tried: Vec<_> = thresholds
                .iter()
                .map(|&threshold| apply(&sample, Decision::Threshold(threshold)))
                .collect();
            for (goal, metrics) in [
                (Goal::F1, [Metric::MicroF1, Metric::LabelF1]),
                (Goal::Fbeta, [Metric::MicroFbeta, Metric::LabelFbeta]),
            ] {
                for label in scopes(labels) {
                    let (metric, context) = (
                        metrics[usize::from(label.is_some())],
                        (S::TYPE, seed, goal, label),
                    );
                    let Some(chosen) = defined(sorted.choose_threshold(goal, label)) else {
                        assert!(cells(&sample.rows, label).is_empty(), "{context:?}");
                        continue;
                    };
                    let each = vec![chosen.threshold; labels];
                    for decision in [
                        Decision::Threshold(chosen.threshold),
                        Decision::Thresholds(&each),
                    ] {
                        assert_eq!(
                            value(&apply(&sample, decision), metric, label),
                            chosen.value,
                            "{context:?}"
                        );
                    }
                    let own = candidates(&cells(&sample.rows, label));
                    for (threshold, evaluator) in thresholds.iter().zip(&tried) {
                        // An undefined value is as good as 0.
                        let (other, best) = (
                            value(evaluator, metric, label).unwrap_or(0.0),
                            chosen.value.unwrap_or(0.0),
                        );
                        let may_equal = *threshold <= chosen.threshold
                            || !own.contains(threshold)
                            || chosen.value == Some(0.0);
                        assert!(
                            other < best || (other == best && may_equal),
                            "{context:?}: {threshold} gives {other}, {chosen:?}"
                        );
                    }
                }
            }
        }
    }
    for_every_type!(check);
}

#[test]
fn the_cardinality_is_the_evaluators_and_the_nearest() {
    fn check<S: Drawn>() {
        for seed in 0..120 {
            let sample = Sample::<S>::generate(&mut Rng::with_seed(seed));
            let (mut sorted, rows) = (sample.sort(), &sample.rows);
            let all_rows = rows
                .weights
                .as_ref()
                .map_or(rows.len() as f64, |weights| weights.iter().sum());
            for label in scopes(rows.labels).filter(|&label| !cells(rows, label).is_empty()) {
                let (chosen, cells) = (
                    sorted.choose_threshold(Goal::Cardinality, label).unwrap(),
                    cells(rows, label),
                );
                let evaluator = apply(&sample, Decision::Threshold(chosen.threshold));
                let predicted: f64 = label
                    .map_or(0..rows.labels, |label| label..label + 1)
                    .flat_map(|label| {
                        [Metric::LabelTruePositives, Metric::LabelFalsePositives]
                            .map(|count| evaluator.value_at(count, label).unwrap())
                    })
                    .sum();
                let tolerance = if rows.weights.is_some() { 1e-12 } else { 0.0 };
                assert_close(
                    chosen.value,
                    Some(predicted / all_rows),
                    tolerance,
                    (S::TYPE, seed, label),
                );
                let relevant = weigh(&cells, |cell| cell.relevant);
                for threshold in candidates(&cells) {
                    let other = weigh(&cells, |cell| cell.score >= Some(threshold));
                    assert!(
                        (predicted - relevant).abs() <= (other - relevant).abs() + 1e-9,
                        "{seed}: {threshold}"
                    );
                }
            }
        }
    }
    for_every_type!(check);
}

#[test]
fn a_label_that_never_occurs_is_never_predicted() {
    let batch = Batch::new(2, LabelSets::bytes(&[0, 0])).scores(Scores::dense(&[0.9_f32, 0.2]));
    for goal in [Goal::F1, Goal::Cardinality] {
        let chosen = sort(1, &Options::new(), &batch)
            .choose_threshold(goal, Some(0))
            .unwrap();
        assert_eq!(
            (chosen.threshold, chosen.value),
            (f64::INFINITY, (goal != Goal::F1).then_some(0.0))
        );
    }
}

#[test]
fn the_promise_holds_where_dequantised_scores_overflow() {
    let options = Options::new()
        .families(Family::Sets)
        .scale(1e308)
        .zero_point(0);
    for truth in [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 1], [0; 4]] {
        let batch =
            Batch::new(4, LabelSets::bytes(&truth)).scores(Scores::dense(&[9_i8, 5, 0, -7]));
        let chosen = sort(1, &options, &batch)
            .choose_threshold(Goal::F1, None)
            .unwrap();
        let applied = evaluate(
            1,
            &options.decision(Decision::Threshold(chosen.threshold)),
            &batch,
        );
        assert_eq!(value(&applied, Metric::MicroF1, None), chosen.value);
    }
}

fn choose_each(sorted: &mut Sorted, aim: &Aim) -> Vec<ChosenThreshold> {
    let mut chosen = Vec::new();
    sorted
        .choose_thresholds(aim, true, |it| chosen.push(it))
        .unwrap();
    chosen
}

#[test]
fn a_level_of_one_rate_is_met_with_the_most_of_the_other() {
    let rates = [Metric::LabelPrecision, Metric::LabelRecall];
    let mut unreachable = 0;
    for seed in 0..150 {
        let sample = Sample::<f32>::generate(&mut Rng::with_seed(seed));
        let thresholds = candidates(&cells(&sample.rows, None)).into_iter();
        let tried: Vec<_> = thresholds
            .map(|it| apply(&sample, Decision::Threshold(it)))
            .collect();
        for (goal, demanded, level) in [(Goal::Precision, 0, 0.75), (Goal::Recall, 1, 0.5)] {
            let chosen = choose_each(&mut sample.sort(), &Aim::new(goal).level(level));
            for (label, chosen) in chosen.into_iter().enumerate() {
                let achieved = |evaluator: &Owned| {
                    let read = |metric| value(evaluator, metric, Some(label));
                    let meets = read(Metric::LabelTruePositives) > Some(0.0)
                        && read(rates[demanded]) >= Some(level);
                    read(rates[1 - demanded]).filter(|_| meets)
                };
                let best = tried.iter().filter_map(achieved).reduce(f64::max);
                let applied = apply(&sample, Decision::Threshold(chosen.threshold));
                assert_eq!(
                    (chosen.value, achieved(&applied)),
                    (best, best),
                    "{seed} {goal}"
                );
                assert_eq!(chosen.caveat == Caveat::Unreachable, best.is_none());
                unreachable += usize::from(best.is_none());
            }
        }
    }
    assert!((50..600).contains(&unreachable), "{unreachable}");
}

#[test]
fn a_threshold_chosen_on_logits_is_a_probability_that_keeps_its_promise() {
    fn check<S: Drawn>() {
        for seed in 0..60 {
            let mut sample = Sample::<S>::generate(&mut Rng::with_seed(seed));
            sample.options.logits = true;
            let chosen = choose_each(&mut sample.sort(), &Aim::new(Goal::F1));
            let thresholds: Vec<_> = chosen.iter().map(|it| it.threshold).collect();
            let applied = apply(&sample, Decision::Thresholds(&thresholds));
            for (label, chosen) in chosen.iter().enumerate() {
                assert!(
                    (0.0..=1.0).contains(&chosen.threshold) || chosen.threshold == f64::INFINITY
                );
                assert_eq!(
                    value(&applied, Metric::LabelF1, Some(label)),
                    chosen.value,
                    "{} {seed}",
                    S::TYPE
                );
            }
        }
    }
    for_every_type!(check);
}

#[test]
fn a_rare_label_is_flagged_or_shares_the_threshold_of_all() {
    // The second label's one relevant row has its lowest score.
    let truth: Vec<_> = (0..40)
        .flat_map(|row| [u8::from(row < 20), u8::from(row == 39)])
        .collect();
    let scores: Vec<_> = (0..40)
        .map(f64::from)
        .flat_map(|row| [100.0 - row, 40.0 - row])
        .collect();
    let batch = Batch::new(40, LabelSets::bytes(&truth)).scores(Scores::dense(&scores));
    let mut sorted = sort(2, &Options::new(), &batch);
    let mut outcome = |aim| {
        Vec::from_iter(
            choose_each(&mut sorted, &aim)
                .iter()
                .map(|it| (it.threshold, it.caveat)),
        )
    };
    let aim = Aim::new(Goal::F1);
    assert_eq!(
        outcome(aim),
        [(81.0, Caveat::None), (1.0, Caveat::Indiscriminate)]
    );
    assert_eq!(
        outcome(aim.least_support(2.0)),
        [(81.0, Caveat::None), (81.0, Caveat::Shared)]
    );
    for aim in [
        aim.level(0.5),
        aim.least_support(f64::NAN),
        Aim::new(Goal::Recall),
        Aim::new(Goal::Precision).level(1.5),
    ] {
        let refusal = sorted.choose_thresholds(&aim, true, |_| panic!("{aim:?}"));
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::InvalidOption);
    }
}

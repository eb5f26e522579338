//! What helps a program to choose options, against what evaluators then do.

use labelmeter::{
    Convention, Decision, Evaluator, Family, OptionField, Options, Ties, WeightRange, ZeroDivision,
};

use crate::rows::*;

fn base() -> Options<'static> {
    let options = Options::new().families(Family::TopK | Family::Curves);
    options.cutoffs(&[1]).weighted(true)
}

#[test]
fn evaluators_take_the_ends_of_each_range_and_nothing_beyond() {
    use OptionField::*;
    // `None` where the field's type cannot hold the value.
    let is_taken = |field, value: f64| {
        let (whole, table) = (value as i64, [value]);
        let cutoffs = [whole as u32];
        let options = match field {
            Threshold => base().decision(Decision::Threshold(value)),
            Thresholds => base().decision(Decision::Thresholds(&table)),
            PredictTop => base().decision(Decision::Top(whole.try_into().ok()?)),
            Scale => base().scale(value),
            ZeroPoint => base().zero_point(whole.try_into().ok()?),
            WeightExponent => base().weight_exponent(whole.try_into().ok()?),
            Bins => base().bins(whole.try_into().ok()?),
            Cutoffs => base().cutoffs(&cutoffs),
            Propensities => base().propensities(&table),
            Beta => base().beta(value),
            Epsilon => base().epsilon(value),
            _ => unreachable!("{field:?}"),
        };
        Some(Evaluator::words(1, &options).is_ok())
    };
    for &field in OptionField::ALL {
        let Some((least, greatest)) = field.range().map(|range| range.into_inner()) else {
            continue;
        };
        let beyond = match field {
            PredictTop | ZeroPoint | WeightExponent | Bins | Cutoffs => {
                vec![least - 1.0, greatest + 1.0]
            }
            _ => vec![least.next_down(), greatest.next_up(), -0.0, f64::NAN],
        };
        assert!(field.accepts(least) && field.accepts(greatest));
        for value in beyond.into_iter().chain([least, greatest]) {
            let is_taken = is_taken(field, value).unwrap_or(false);
            assert_eq!(is_taken, field.accepts(value), "{field:?} {value}");
        }
    }
}

#[test]
fn options_differ_exactly_where_evaluators_refuse_to_merge() {
    use OptionField as F;
    let decided = |decision| base().decision(decision);
    let changes: [(Options, &[F]); 16] = [
        (
            base().families(base().families | Family::Five),
            &[F::Families],
        ),
        (base().convention(Convention::Zhang), &[F::Convention]),
        (base().ties(Ties::Best), &[F::Ties]),
        (base().zero_division(ZeroDivision::One), &[F::ZeroDivision]),
        (decided(Decision::Threshold(0.0)), &[F::Threshold]),
        (
            decided(Decision::Thresholds(&[0.5])),
            &[F::Threshold, F::Thresholds],
        ),
        (decided(Decision::Top(1)), &[F::Threshold, F::PredictTop]),
        (base().scale(2.0), &[F::Scale]),
        (base().zero_point(0), &[F::ZeroPoint]),
        (base().missing_truth(true), &[F::MissingTruth]),
        (base().weighted(false), &[F::Weighted]),
        (base().weight_exponent(1), &[F::WeightExponent]),
        (base().bins(256), &[F::Bins]),
        (base().cutoffs(&[2]), &[F::Cutoffs]),
        (base().propensities(&[0.5]), &[F::Propensities]),
        (base().beta(2.0).epsilon(0.1), &[F::Beta, F::Epsilon]),
    ];
    let mut all = vec![
        base(),
        decided(Decision::Threshold(-0.0)),
        Options::new(),
        Options::new().bins(256),
    ];
    for (changed, expected) in changes {
        assert_eq!(Vec::from_iter(base().differences(&changed)), expected);
        all.push(changed);
    }
    for ours in &all {
        for theirs in &all {
            let merges = evaluator(1, ours).merge(&evaluator(1, theirs)).is_ok();
            assert_eq!(merges, ours.differences(theirs).next().is_none());
        }
    }
}

#[test]
fn the_weight_exponent_is_pinned() {
    let (light, heavy) = (2_f64.powi(-24), 2_f64.powi(64));
    for (weights, expected) in [
        (&[][..], 0),
        (&[0.0, -1.0, f64::NAN, f64::INFINITY], 0),
        (&[1e-5, 2e-5, 0.0], 0),
        (&[light, heavy.next_down()], 0),
        (&[light.next_down()], -48),
        (&[heavy], 48),
        (&[1e-15, 1.0], -48),
        (&[1e-60, 1.0], -63),
        (&[f64::from_bits(1)], -1056),
        (&[f64::MAX], 1008),
    ] {
        assert_eq!(WeightRange::of(weights).exponent(), expected, "{weights:?}");
    }
}

#[test]
fn every_choice_holds_its_weights_and_streams_have_room_and_meet() {
    let weight = |power| libm::scalbn(1.0, power);
    let range = |powers: [i32; 2]| WeightRange::of(&powers.map(weight));
    for power in -1074..=1023 {
        for spread in [0, 10, 30, 60, 87, 200] {
            let own = range([(power - spread).max(-1074), power]);
            let kept = own.kept_bits(own.exponent()).unwrap();
            assert!(kept > 40 || spread > 87, "{power} {spread}");

            let exponents: Vec<_> = own.stream_exponents().collect();
            assert_eq!(exponents[0], own.exponent());
            for &exponent in &exponents {
                assert!(OptionField::WeightExponent.accepts(exponent.into()));
                assert!(own.kept_bits(exponent).is_some());
            }
            let heavier = |bits: i32| range([(power + bits).min(1023); 2]);
            assert!((exponents.iter()).any(|&at| heavier(20).kept_bits(at).is_some()));
            assert!((heavier(16).stream_exponents()).any(|at| exponents.contains(&at)));
        }
    }
}

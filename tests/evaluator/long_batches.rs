//! Bytes and packed bits give the sets family the same totals, over many blocks of rows.

use fastrand::Rng;
use labelmeter::{
    Batch, Convention, Decision, ErrorKind, Families, Family, LabelSets, Options, Scores, Ties,
    ZeroDivision,
};

use crate::inputs::bits;
use crate::rows::{Rows, evaluate, pick, snapshot};

fn each_case(mut check: impl FnMut(&mut Rng, Rows, Vec<u8>, Options)) {
    let mut random = Rng::with_seed(41);
    for labels in [1, 5, 16, 31, 32, 33, 64, 80, 1000] {
        for families in [Families::from(Family::Sets), Family::Five | Family::Sets] {
            for count in [1, 255, 256, 600] {
                let options = Options::new()
                    .families(families)
                    .convention(pick(&mut random, Convention::ALL))
                    .zero_division(pick(&mut random, ZeroDivision::ALL))
                    .beta(pick(&mut random, &[1.0, 2.0]));
                let rows = Rows::generate(&mut random, count, labels, &options);
                let predicted = rows.scores.iter().map(|&score| u8::from(score < 0.3));
                let predicted = predicted.collect();
                check(&mut random, rows, predicted, options);
            }
        }
    }
}

#[test]
fn bytes_give_the_totals_of_bits() {
    each_case(|_, rows, predicted, options| {
        let packed = bits(&rows.truth, rows.labels);
        let [by_block, by_row] =
            [LabelSets::bytes(&rows.truth), LabelSets::bits(&packed)].map(|truth| {
                let batch = Batch::new(rows.len(), truth);
                let mut evaluator = evaluate(
                    rows.labels,
                    &options,
                    &batch.scores(Scores::dense(&rows.scores)),
                );
                let scored = snapshot(&evaluator);
                evaluator
                    .update_batch(&batch.predictions(LabelSets::bytes(&predicted)))
                    .unwrap();
                (scored, snapshot(&evaluator))
            });
        assert_eq!(by_block, by_row, "{} labels, {options:?}", rows.labels);
    });
}

/// Each option is one that a bulk path cannot serve, though no row here shows that.
#[test]
fn each_option_keeps_them_equal() {
    let (random, thresholds) = (&mut Rng::with_seed(42), [0.1, 0.9, 0.3, 0.7, 0.5]);
    for families in [
        Family::Five.into(),
        Family::Sets.into(),
        Family::Five | Family::Sets,
    ] {
        let plain = Options::new().families(families);
        let rows = Rows::generate(random, 40, thresholds.len(), &plain);
        let packed = bits(&rows.truth, rows.labels);
        for options in [
            plain.weighted(true),
            plain.missing_truth(true),
            plain.decision(Decision::Thresholds(&thresholds)),
            plain.decision(Decision::Top(2)),
            plain.ties(Ties::Best),
        ] {
            let [from_bytes, from_bits] = [LabelSets::bytes(&rows.truth), LabelSets::bits(&packed)]
                .map(|truth| {
                    let batch = Batch::new(rows.len(), truth);
                    let scored = batch.scores(Scores::dense(&rows.scores));
                    let mut evaluator = evaluate(rows.labels, &options, &scored);
                    let decided = batch.predictions(LabelSets::bytes(&rows.truth));
                    evaluator.update_batch(&decided).unwrap();
                    snapshot(&evaluator)
                });
            assert_eq!(from_bytes, from_bits, "{options:?}");
        }
    }
}

#[test]
fn a_fault_in_a_late_block_undoes_the_earlier_ones() {
    each_case(|random, mut rows, mut predicted, options| {
        let mut evaluator = rows.evaluate(&options);
        let before = snapshot(&evaluator);
        let (row, label) = (rows.len() - 1, random.usize(..rows.labels));
        rows.scores[row * rows.labels + label] = f64::NAN;
        predicted[row * rows.labels + label] = 2;
        let unscored = Batch::new(rows.len(), LabelSets::bytes(&rows.truth));
        let errors = [
            evaluator.update_batch(&rows.batch()),
            evaluator.update_batch(&unscored.predictions(LabelSets::bytes(&predicted))),
        ];
        let errors = errors.map(|result| result.map_err(|error| (error.kind(), error.row())));
        let kinds = [ErrorKind::NanScore, ErrorKind::InvalidPrediction];
        assert_eq!(errors, kinds.map(|kind| Err((kind, Some(row)))));
        assert_eq!(snapshot(&evaluator), before);
    });
}

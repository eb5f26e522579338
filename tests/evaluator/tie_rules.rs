//! Under any tie rule, bytes and packed bits give the same five, whether or not rows have ties.

use fastrand::Rng;
use labelmeter::{Batch, Convention, ErrorKind, LabelSets, Options, Scores, Ties};

use crate::inputs::bits;
use crate::rows::{Rows, evaluate, pick, snapshot};

/// Rows of which none, a few or most have a tie.
fn each_case(mut check: impl FnMut(&mut Rng, Rows, Options)) {
    let mut random = Rng::with_seed(43);
    for (labels, count) in [(2, 700), (6, 300), (14, 100), (33, 50), (300, 12)] {
        for &ties in Ties::ALL {
            for tied_share in [0.0, 0.05, 0.9] {
                let convention = pick(&mut random, Convention::ALL);
                let options = Options::new().convention(convention).ties(ties);
                let mut rows = Rows::generate(&mut random, count, labels, &options);
                for row in rows.scores.chunks_mut(labels) {
                    if random.f64() >= tied_share {
                        row.fill_with(|| random.f64());
                    }
                }
                check(&mut random, rows, options);
            }
        }
    }
}

#[test]
fn bytes_give_the_totals_of_bits() {
    each_case(|_, rows, options| {
        let packed = bits(&rows.truth, rows.labels);
        let batch = Batch::new(rows.len(), LabelSets::bits(&packed));
        let batch = batch.scores(Scores::dense(&rows.scores));
        assert_eq!(
            snapshot(&rows.evaluate(&options)),
            snapshot(&evaluate(rows.labels, &options, &batch)),
            "{} labels, {options:?}",
            rows.labels
        );
    });
}

#[test]
fn a_fault_undoes_the_rows_before_it() {
    each_case(|random, mut rows, options| {
        let mut evaluator = rows.evaluate(&options);
        let before = snapshot(&evaluator);
        let (row, label) = (random.usize(..rows.len()), random.usize(..rows.labels));
        rows.scores[row * rows.labels + label] = f64::NAN;
        let error = evaluator.update_batch(&rows.batch()).unwrap_err();
        assert_eq!(
            (error.kind(), error.row(), error.column()),
            (ErrorKind::NanScore, Some(row), Some(label))
        );
        assert_eq!(snapshot(&evaluator), before);
    });
}

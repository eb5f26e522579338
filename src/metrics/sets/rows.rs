//! The means over rows: each row's precision, recall and their kin.

use core::hint::select_unpredictable;

use super::rates::Rate::{self, *};
use super::rates::{rate_of, zero_over_zero};
use crate::config::settings::{Policy, Settings};
use crate::metrics::block::Block;
use crate::metrics::totals::sink::{LEFT_OUT, Sink};
use crate::num::fraction::{self, WHOLE};

pub(super) const SUBSET_ACCURACY: usize = 6;
pub(super) const MEANS: usize = 7;

#[inline(always)]
pub(super) fn add<P: Policy, const ROWS: usize>(
    sink: &mut Sink,
    block: &Block<ROWS>,
    settings: Settings<P>,
) {
    let confusion = |row| {
        let (tp, relevant) = (block.hits.at(row), block.relevant.at(row));
        let fp = block.predicted.at(row) - tp;
        [
            tp,
            fp,
            relevant - tp,
            block.known.at(row).saturating_sub(relevant + fp),
        ]
    };
    let f1 = |[tp, fp, fn_, _]: [u32; 4]| (2 * tp, 2 * tp + fp + fn_);
    add_rate(sink, block, settings, Precision, |row| {
        (block.hits.at(row), block.predicted.at(row))
    });
    add_rate(sink, block, settings, Recall, |row| {
        (block.hits.at(row), block.relevant.at(row))
    });
    add_rate(sink, block, settings, F1, |row| f1(confusion(row)));
    // The default beta costs no floating point.
    if !cfg!(feature = "sets") || settings.has_default_beta() {
        add_rate(sink, block, settings, Fbeta, |row| f1(confusion(row)));
    } else {
        block.add_mean(sink, Fbeta as usize, |row| {
            let fbeta = rate_of(Fbeta, &confusion(row).map(f64::from), settings.as_built());
            fbeta.map_or(LEFT_OUT, |fbeta| (fbeta * WHOLE as f64) as u64)
        });
    }
    add_rate(sink, block, settings, Jaccard, |row| {
        (block.hits.at(row), block.hits.at(row) + block.wrong(row))
    });
    add_rate(sink, block, settings, Specificity, |row| {
        let [_, fp, _, tn] = confusion(row);
        (tn, tn + fp)
    });
    block.add_mean(sink, SUBSET_ACCURACY, |row| {
        WHOLE * u64::from(block.wrong(row) == 0)
    });
}

#[inline(always)]
fn add_rate<P: Policy, const ROWS: usize>(
    sink: &mut Sink,
    block: &Block<ROWS>,
    settings: Settings<P>,
    rate: Rate,
    fraction: impl Fn(usize) -> (u32, u32),
) {
    // Where one of these is 0/0, its value depends only on whether some label is wrong.
    let undefined = |is_wrong| {
        let is_one = zero_over_zero(rate, [false, false, is_wrong, false], settings);
        is_one.map_or(LEFT_OUT, |is_one| WHOLE * u64::from(is_one))
    };
    let (if_right, if_wrong) = (undefined(false), undefined(true));
    let reciprocals = block.column(|row| fraction::reciprocal(fraction(row).1));
    block.add_mean(
        sink,
        rate as usize,
        #[inline(always)]
        |row| {
            let (numerator, denominator) = fraction(row);
            let undefined = select_unpredictable(block.wrong(row) == 0, if_right, if_wrong);
            select_unpredictable(
                denominator == 0,
                undefined,
                fraction::share_by(numerator, reciprocals.at(row)),
            )
        },
    );
}

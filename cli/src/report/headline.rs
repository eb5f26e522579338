//! The few numbers that people quote.

use labelmeter::Metric;

use super::key::Key;

/// With what they are known as, the most quoted first.
pub const HEADLINE: [(Metric, &str); 9] = [
    (Metric::MacroAp, "mAP"),
    (Metric::MacroRocAuc, "macro ROC AUC"),
    (Metric::MicroF1, "micro F1"),
    (Metric::MacroF1, "macro F1"),
    (Metric::HammingLoss, "Hamming loss"),
    (Metric::RankingLoss, "ranking loss"),
    (Metric::SubsetAccuracy, "subset accuracy"),
    (Metric::MicroPrecision, "micro precision"),
    (Metric::MicroRecall, "micro recall"),
];

/// How many of them a web page leads with.
pub const CARDS: usize = 6;

pub fn is_headline(key: Key) -> bool {
    HEADLINE.iter().any(|&(metric, _)| key == metric.into())
}

pub fn caption(key: Key) -> String {
    let found = HEADLINE.iter().find(|&&(metric, _)| key == metric.into());
    found.map_or_else(|| key.to_string(), |&(_, name)| name.into())
}

//! The results of `compare`, as text, Markdown, JSON and a web page.

use std::{collections::BTreeSet, fmt::Write, path::Path};

use clap::ValueEnum;
use labelmeter::{Convention, Direction, Metric, Options, Ties};
use serde_json::{Value, json};

use super::folds::Split;
use crate::{
    failure::counted,
    output::{
        html::{self, escape},
        table::{Cell, Table, rounded},
    },
    read::{dataset::Dataset, format::arff::Type},
};

pub const FIVE: [Metric; 5] = [
    Metric::HammingLoss,
    Metric::OneError,
    Metric::Coverage,
    Metric::RankingLoss,
    Metric::AveragePrecision,
];

/// One learner on one fold.
pub struct Trial {
    /// The test rows.
    pub rows: usize,
    /// Of [`FIVE`].
    pub values: [Option<f64>; 5],
    pub train_seconds: f64,
    pub predict_seconds: f64,
    pub model: Value,
}

pub enum Design {
    Folds {
        folds: usize,
        split: Split,
        seed: u64,
    },
    Test {
        rows: usize,
    },
}

pub struct Comparison<'a> {
    pub file: &'a Path,
    pub set: &'a Dataset,
    pub design: Design,
    pub measuring: Options<'static>,
    /// Each learner's name and trials.
    pub results: Vec<(&'a str, Vec<Trial>)>,
}

/// A mean over folds, and the sample standard deviation if there are two.
#[derive(Clone, Copy)]
struct Spread {
    mean: f64,
    deviation: Option<f64>,
}

impl Spread {
    /// Over the trials where `value` is defined.
    fn of(trials: &[Trial], value: impl Fn(&Trial) -> Option<f64>) -> Option<Self> {
        let values: Vec<_> = trials.iter().filter_map(value).collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum();
        (count > 0.0).then(|| Self {
            mean,
            deviation: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()),
        })
    }

    fn shown(self) -> String {
        let deviation = self.deviation.map(|deviation| format!(" ± {deviation:.4}"));
        format!("{:.4}{}", self.mean, deviation.unwrap_or_default())
    }
}

/// The mean seconds that a fold takes to train, and to predict.
fn seconds(trials: &[Trial]) -> [f64; 2] {
    let mean =
        |seconds: fn(&Trial) -> f64| trials.iter().map(seconds).sum::<f64>() / trials.len() as f64;
    [
        mean(|trial| trial.train_seconds),
        mean(|trial| trial.predict_seconds),
    ]
}

fn split_name(split: Split) -> String {
    split
        .to_possible_value()
        .expect("no split is hidden")
        .get_name()
        .into()
}

fn heading(metric: Metric) -> String {
    let arrow = if metric.direction() == Direction::Higher {
        '↑'
    } else {
        '↓'
    };
    format!("{metric} {arrow}")
}

impl Comparison<'_> {
    /// Each learner's spread of the metric at `index` in [`FIVE`].
    fn spreads(&self, index: usize) -> Vec<Option<Spread>> {
        self.results
            .iter()
            .map(|(_, trials)| Spread::of(trials, |trial| trial.values[index]))
            .collect()
    }

    /// Whether each learner has the best mean, to the four decimals that the tables show.
    fn winners(&self, index: usize) -> Vec<bool> {
        let means = self
            .spreads(index)
            .into_iter()
            .map(|spread| spread.map(|spread| spread.mean));
        let pick = if FIVE[index].direction() == Direction::Higher {
            f64::max
        } else {
            f64::min
        };
        let shown = |mean: f64| format!("{mean:.4}");
        let best = means.clone().flatten().reduce(pick).map(shown);
        means
            .map(|mean| mean.is_some() && mean.map(shown) == best)
            .collect()
    }

    fn statistics(&self) -> [(&'static str, Value); 9] {
        let set = self.set;
        let cardinality =
            set.relevant.iter().map(Vec::len).sum::<usize>() as f64 / set.rows.len() as f64;
        let label_sets: BTreeSet<BTreeSet<_>> = set
            .relevant
            .iter()
            .map(|labels| labels.iter().collect())
            .collect();
        let nominal = set
            .features
            .iter()
            .filter(|feature| matches!(feature.kind, Type::Nominal(_)));
        let missing = set
            .rows
            .iter()
            .flatten()
            .filter(|(_, value)| value.is_nan());
        [
            ("rows", set.rows.len().into()),
            ("features", set.features.len().into()),
            ("nominal_features", nominal.count().into()),
            ("missing_values", missing.count().into()),
            ("labels", set.label_names.len().into()),
            ("cardinality", cardinality.into()),
            (
                "density",
                (cardinality / set.label_names.len() as f64).into(),
            ),
            ("distinct_label_sets", label_sets.len().into()),
            (
                "rows_without_labels",
                set.relevant
                    .iter()
                    .filter(|labels| labels.is_empty())
                    .count()
                    .into(),
            ),
        ]
    }

    fn statistics_table(&self) -> Table {
        let row = |(name, value): (&str, Value)| {
            let cell = if value.is_u64() {
                Cell::Figures(value.to_string())
            } else {
                Cell::Number(value.as_f64())
            };
            vec![name.replace('_', " ").into(), cell]
        };
        let mut table = Table::new(["statistic", "value"]);
        table.rows = self.statistics().map(row).into();
        table
    }

    /// What the table of results shows.
    fn caption(&self, best: &str) -> String {
        let mut caption = match self.design {
            Design::Test { rows } => format!("Tested on {} of another file", counted(rows, "row")),
            Design::Folds { folds, split, seed } => {
                let seed = if split == Split::Interleaved {
                    String::new()
                } else {
                    format!(", seed {seed}")
                };
                format!(
                    "Mean ± standard deviation of {folds} folds ({}{seed})",
                    split_name(split)
                )
            }
        };
        if self.measuring.convention != Convention::Default {
            caption += &format!("; convention {}", self.measuring.convention);
        }
        if self.measuring.ties != Ties::Convention {
            caption += &format!("; ties {}", self.measuring.ties);
        }
        format!("{caption}. The best is {best}.")
    }

    fn results_table(&self, mark: impl Fn(String) -> String) -> Table {
        let mut table = Table::new(
            ["learner".into()]
                .into_iter()
                .chain(FIVE.map(heading))
                .chain(["train s".into(), "predict s".into()]),
        );
        table.rows = self
            .results
            .iter()
            .map(|&(name, _)| vec![name.into()])
            .collect();
        for index in 0..FIVE.len() {
            for ((row, spread), is_best) in table
                .rows
                .iter_mut()
                .zip(self.spreads(index))
                .zip(self.winners(index))
            {
                let shown = spread.map(|spread| {
                    if is_best {
                        mark(spread.shown())
                    } else {
                        spread.shown()
                    }
                });
                row.push(shown.map_or(Cell::Number(None), Cell::Figures));
            }
        }
        for (row, (_, trials)) in table.rows.iter_mut().zip(&self.results) {
            row.extend(seconds(trials).map(|seconds| Cell::Figures(format!("{seconds:.4}"))));
        }
        table
    }

    fn starred(&self) -> (String, Table) {
        (
            self.caption("marked *"),
            self.results_table(|text| format!("*{text}")),
        )
    }

    pub fn text(&self) -> String {
        let (caption, table) = self.starred();
        format!(
            "{}\n{caption}\n\n{}",
            self.statistics_table().text(),
            table.text()
        )
    }

    pub fn markdown(&self) -> String {
        let table = self.results_table(|text| format!("**{text}**"));
        format!(
            "{}\n{}\n\n{}",
            self.statistics_table().markdown(),
            self.caption("bold"),
            table.markdown()
        )
    }

    pub fn json(&self) -> Value {
        let mut json: Value = self.statistics().into_iter().collect();
        match self.design {
            Design::Test { rows } => json["test_rows"] = rows.into(),
            Design::Folds { folds, split, seed } => {
                (json["folds"], json["split"], json["seed"]) =
                    (folds.into(), split_name(split).into(), seed.into())
            }
        }
        json["convention"] = self.measuring.convention.name().into();
        json["ties"] = self.measuring.ties.name().into();
        let by_metric = |value: &dyn Fn(usize) -> Value| -> Value {
            (0..FIVE.len())
                .map(|index| (FIVE[index].name(), value(index)))
                .collect()
        };
        for (place, (name, trials)) in self.results.iter().enumerate() {
            let summary = |index| {
                let spread = self.spreads(index)[place];
                json!({ "mean": spread.map(|it| it.mean), "std": spread.and_then(|it| it.deviation), "best": self.winners(index)[place] })
            };
            let fold = |trial: &Trial| json!({ "rows": trial.rows, "metrics": by_metric(&|index| trial.values[index].into()), "model": trial.model });
            let [train, predict] = seconds(trials);
            json["learners"][name] = json!({
                "metrics": by_metric(&summary),
                "train_seconds": train,
                "predict_seconds": predict,
                "folds": trials.iter().map(fold).collect::<Value>(),
            });
        }
        json
    }

    pub fn page(&self) -> String {
        let (caption, mut table) = self.starred();
        // The times get a table of their own, so that both fit the page.
        let split = 1 + FIVE.len();
        let mut times = Table::new(table.header[..1].iter().chain(&table.header[split..]));
        times.rows = table
            .rows
            .iter()
            .map(|row| [&row[..1], &row[split..]].concat())
            .collect();
        table.header.truncate(split);
        table.rows.iter_mut().for_each(|row| row.truncate(split));
        let plots: String = (0..FIVE.len()).map(|index| self.plot(index)).collect();
        let body = format!(
            "<h2>Data</h2>\n{}<h2>Learners</h2>\n<p>{}</p>\n{}<h2>Each metric</h2>\n<p>A dot is a fold, and a bar is the mean.</p>\n<div class=plots>\n{plots}</div>\n<h2>Seconds for one model</h2>\n{}",
            self.statistics_table().html(),
            escape(&caption),
            table.html(),
            times.html()
        );
        let name = self.file.file_name().unwrap_or_default();
        html::page(&format!("Learners on {}", name.display()), &body)
    }

    /// Every trial's value of one metric, on a line for each learner.
    fn plot(&self, index: usize) -> String {
        const WIDTH: f64 = 300.0;
        const LINE: usize = 36;
        let values = |trials: &[Trial]| {
            trials
                .iter()
                .filter_map(|trial| trial.values[index])
                .collect::<Vec<_>>()
        };
        let all = self.results.iter().flat_map(|(_, trials)| values(trials));
        let Some((least, greatest)) = all.clone().reduce(f64::min).zip(all.reduce(f64::max)) else {
            return String::new();
        };
        let x = |value: f64| {
            6.0 + (WIDTH - 12.0)
                * if greatest > least {
                    (value - least) / (greatest - least)
                } else {
                    0.5
                }
        };
        let mut shapes = String::new();
        for (place, ((name, trials), spread)) in
            self.results.iter().zip(self.spreads(index)).enumerate()
        {
            let y = place * LINE + 26;
            _ = write!(
                shapes,
                "<g class=c{}><text y={}>{}</text><path class=grid d=\"M0 {y}H{WIDTH}\"/>",
                place % 8,
                y - 11,
                escape(name)
            );
            for value in values(trials) {
                _ = write!(
                    shapes,
                    "<circle cx={:.1} cy={y} r=3 opacity=.45 style=\"fill:var(--colour)\"/>",
                    x(value)
                );
            }
            if let Some(mean) = spread.map(|spread| x(spread.mean)) {
                _ = write!(
                    shapes,
                    "<polyline class=all points=\"{mean:.1},{} {mean:.1},{}\"/>",
                    y - 7,
                    y + 7
                );
            }
            shapes += "</g>\n";
        }
        let (bottom, title) = (self.results.len() * LINE + 16, heading(FIVE[index]));
        format!(
            "<figure><figcaption>{title}</figcaption><svg role=img aria-label=\"{title}\" viewBox=\"0 0 {WIDTH} {}\">\n{shapes}<text y={bottom}>{}</text><text x={WIDTH} y={bottom} text-anchor=end>{}</text></svg></figure>\n",
            bottom + 4,
            rounded(least),
            rounded(greatest)
        )
    }
}

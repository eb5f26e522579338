//! What `evaluate` and `merge` do with an evaluator: print it, save it and check it.

mod json;
mod limit;
mod page;
mod plot;
mod results;
mod tables;

use std::path::{Path, PathBuf};

use clap::Args;
use labelmeter::Family;
use limit::Limit;
pub use results::{Curves, Origin, Results, Shown, needs_scores};

use crate::{
    choice::one_of,
    failure::{Failure, Result},
    output::{self, destination::check_destinations, file::write_files},
};

#[derive(Args)]
#[command(next_help_heading = "Reporting")]
pub struct ReportOptions {
    /// Print every metric that the inputs allow as JSON, at full precision
    #[arg(long)]
    pub json: bool,

    /// Print the same as CSV; with --per-label, that table instead
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,

    /// Put every metric that the inputs allow in the table
    #[arg(long, conflicts_with = "families")]
    pub all: bool,

    /// Report just these families of metrics
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = one_of!(Family))]
    pub families: Vec<Family>,

    /// Add each label's own counts and metrics
    #[arg(long)]
    pub per_label: bool,

    /// Write a self-contained web page with tables and plots
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,

    /// Write a snapshot of the totals, which `labelmeter merge` reads
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,

    /// Exit with 1 if a metric is below this floor, or undefined
    #[arg(long, value_name = "METRIC=X", value_delimiter = ',', value_parser = Limit::floor)]
    min: Vec<Limit>,

    /// Exit with 1 if a metric is above this ceiling, or undefined
    #[arg(long, value_name = "METRIC=X", value_delimiter = ',', value_parser = Limit::ceiling)]
    max: Vec<Limit>,
}

impl ReportOptions {
    pub fn limits(&self) -> impl Iterator<Item = &Limit> {
        self.min.iter().chain(&self.max)
    }

    pub fn lists_every_metric(&self) -> bool {
        self.json || (self.csv && !self.per_label) || self.report.is_some()
    }

    /// Whether some output has room for every family.
    pub fn is_complete(&self) -> bool {
        self.lists_every_metric() || self.save.is_some()
    }

    pub fn shown(&self, with_top_k: bool) -> Shown {
        let is_default = !self.all && self.families.is_empty();
        let chosen = match &self.families[..] {
            [] if self.all => Family::ALL,
            [] => &[Family::Five],
            chosen => chosen,
        };
        let top_k = with_top_k.then_some(Family::TopK);
        Shown {
            families: chosen.iter().copied().chain(top_k).collect(),
            is_default,
        }
    }

    /// `extra` is one more output.
    pub fn check_destinations(&self, inputs: &[PathBuf], extra: Option<&Path>) -> Result<()> {
        let mut paths: Vec<_> = self
            .report
            .iter()
            .chain(&self.save)
            .map(PathBuf::as_path)
            .collect();
        paths.extend(extra);
        if paths.contains(&Path::new("-")) {
            return Err(Failure::Usage(
                "--report, --save and --save-thresholds each need a file of their own".into(),
            ));
        }
        paths.push(Path::new("-"));
        check_destinations(&paths, inputs)
    }

    /// Writes the files, `extra` among them, prints the result, and then checks the limits.
    pub fn deliver<'a>(
        &'a self,
        results: &Results,
        extra: Option<(&'a Path, Vec<u8>)>,
    ) -> Result<()> {
        let readings = results.readings()?;
        if self.per_label && results.label_metrics().is_empty() {
            return Err(Failure::Data(
                "--per-label needs totals of the family sets or curves, and there are none".into(),
            ));
        }
        let verdicts = limit::judge(self.limits(), &readings)?;
        let mut files = Vec::from_iter(extra);
        if let Some(path) = &self.save {
            let mut buffer = vec![0; results.evaluator.snapshot_size()];
            files.push((path, results.evaluator.save(&mut buffer)?.into()));
        }
        if let Some(path) = &self.report {
            files.push((path, page::render(results, &readings).into()));
        }
        write_files(&files)?;

        output::print(&if self.json {
            output::json(&json::render(results, &readings, self.per_label))
        } else if self.csv && self.per_label {
            tables::every_label_metric(results).csv()
        } else if self.csv {
            tables::every_metric(&readings).csv()
        } else {
            let is_shown = |reading: &&_| {
                results.shows(reading) || self.limits().any(|limit| limit.is_on(reading))
            };
            let summary = tables::summary(results, readings.iter().filter(is_shown));
            let mut text = format!(
                "{}\n\n{}",
                results
                    .facts(self.per_label || results.shown.families.contains(Family::Curves))
                    .join("\n"),
                summary.text()
            );
            if self.per_label {
                text += &format!(
                    "\n{}",
                    tables::per_label(results, 0..results.evaluator.labels()).text()
                );
            }
            text
        })?;
        if verdicts.is_empty() {
            Ok(())
        } else {
            Err(Failure::MissedLimit(verdicts.join("; ")))
        }
    }
}

//! The results of `compare` as LaTeX tables, which need no package.

use labelmeter::Direction;

use super::{judge::Measure, results::Comparison, study::Study};
use crate::printable::printable;

/// Makes any text print as it is.
fn escape(text: &str) -> String {
    let command = |sign: char| match sign {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{sign}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '±' => "$\\pm$".into(),
        // At the start of a row, the line break before them would take these as its arguments.
        '[' | ']' | '*' => format!("{{{sign}}}"),
        _ => sign.into(),
    };
    printable(text).chars().map(command).collect()
}

fn heading(measure: &Measure) -> String {
    let way = match measure.metric.direction() {
        Direction::Higher => "up",
        _ => "down",
    };
    format!("{} $\\{way}arrow$", escape(&measure.name))
}

/// Each learner's cell for the measure at `index`.
fn cells(set: &Comparison, index: usize) -> Vec<String> {
    let shown = set.shown(index, " $\\pm$ ", |text| format!("\\textbf{{{text}}}"));
    let or_dash = |text: Option<String>| text.unwrap_or("--".into());
    shown.into_iter().map(or_dash).collect()
}

fn row(first: String, rest: impl IntoIterator<Item = String>) -> String {
    let cells: Vec<_> = [first].into_iter().chain(rest).collect();
    format!("{} \\\\\n", cells.join(" & "))
}

/// `parts` are rows, with a rule around each part.
fn table(caption: &str, columns: usize, parts: &[String]) -> String {
    format!(
        "\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n\\begin{{tabular}}{{l{}}}\n\\hline\n{}\\hline\n\\end{{tabular}}\n\\end{{table}}\n",
        "r".repeat(columns),
        parts.join("\\hline\n")
    )
}

pub fn render(study: &Study) -> String {
    let (measures, learners) = (study.measures(), study.learners().map(escape));
    if let Some(set) = study.only() {
        let columns: Vec<_> = (0..measures.len()).map(|index| cells(set, index)).collect();
        let line = |(place, name)| row(name, columns.iter().map(|it| String::clone(&it[place])));
        let head = row("learner".into(), measures.iter().map(heading));
        let caption = escape(&format!("{}. {}", set.name, set.caption("bold")));
        let body = learners.enumerate().map(line).collect();
        return table(&caption, measures.len(), &[head, body]);
    }
    let about = escape(&study.sets[0].caption_for_all("bold"));
    let of_measure = |(index, measure)| {
        let line = |set: &Comparison| row(escape(&set.name), cells(set, index));
        let mut caption = format!("{}. {about}", heading(measure));
        let mut parts = vec![
            row("data set".into(), learners.clone()),
            study.sets.iter().map(line).collect(),
        ];
        if let Some(ranks) = &study.ranks[index] {
            let means = ranks.means.iter().map(|rank| format!("{rank:.2}"));
            parts.push(row("mean rank".into(), means));
            caption += &format!(" {}", escape(&ranks.summary()));
        }
        table(&caption, learners.clone().count(), &parts)
    };
    let tables: Vec<_> = measures.iter().enumerate().map(of_measure).collect();
    tables.join("\n")
}

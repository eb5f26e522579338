//! The results of `compare` as a web page.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{
    results::{Comparison, Entry},
    study::{Ranks, Study},
    tables::{self, ABOUT_RANKS, heading},
};
use crate::output::{
    html::{self, escape},
    table::rounded,
};

pub fn render(study: &Study) -> String {
    if let Some(set) = study.only() {
        let name = set.file.file_name().unwrap_or_default();
        return html::page(
            &format!("Learners on {}", name.display()),
            &section(set, "h2"),
        );
    }
    let mut body = String::new();
    if study.ranks.iter().any(Option::is_some) {
        let ranked = study.measures().iter().zip(&study.ranks);
        let diagrams: String = ranked
            .filter_map(|(measure, ranks)| Some(diagram(study, &measure.name, ranks.as_ref()?)))
            .collect();
        body = format!(
            "<h2>Ranks</h2>\n<p>{}</p>\n{}<h2>Critical differences</h2>\n<p>A thick bar joins learners that Nemenyi's test does not tell apart.</p>\n{diagrams}",
            escape(ABOUT_RANKS),
            tables::ranks(study).html()
        );
    }
    for set in &study.sets {
        _ = write!(
            body,
            "<h2>{}</h2>\n{}",
            escape(&set.name),
            section(set, "h3")
        );
    }
    html::page(
        &format!("Learners on {} data sets", study.sets.len()),
        &body,
    )
}

/// One data set, under headings with this `tag`.
fn section(set: &Comparison, tag: &str) -> String {
    let (caption, metrics) = tables::metrics(set);
    let plots: String = (0..set.judge.measures.len())
        .map(|index| plot(set, index))
        .collect();
    let parts = [
        ("Data", tables::statistics(set).html()),
        (
            "Learners",
            format!("<p>{}</p>\n{}", escape(&caption), metrics.html()),
        ),
        (
            "Each metric",
            format!(
                "<p>A dot is a fold, and a bar is the mean. The prior does not stretch the axis.</p>\n<div class=plots>\n{plots}</div>\n"
            ),
        ),
        ("The cost of one model", tables::costs(set).html()),
    ];
    parts
        .map(|(title, part)| format!("<{tag}>{title}</{tag}>\n{part}"))
        .concat()
}

/// Every trial's value of one metric, on a line for each learner.
fn plot(set: &Comparison, index: usize) -> String {
    const WIDTH: f64 = 300.0;
    const LINE: usize = 36;
    let ends = |counts: fn(&&Entry) -> bool| {
        let all = set
            .entries
            .iter()
            .filter(counts)
            .flat_map(|it| it.values(index));
        all.clone().reduce(f64::min).zip(all.reduce(f64::max))
    };
    let Some((least, greatest)) = ends(|entry| !entry.is_prior).or_else(|| ends(|_| true)) else {
        return String::new();
    };
    let x = |value: f64| {
        let share = if greatest > least {
            (value - least) / (greatest - least)
        } else {
            0.5
        };
        (least..=greatest)
            .contains(&value)
            .then_some(6.0 + (WIDTH - 12.0) * share)
    };
    let mut shapes = String::new();
    for (place, entry) in set.entries.iter().enumerate() {
        let (y, mean) = (place * LINE + 26, entry.spread(index).map(|it| it.mean));
        let outside = entry.values(index).filter(|&it| x(it).is_none()).count();
        let remark = mean
            .filter(|_| outside > 0)
            .map(|mean| format!(": mean {}, {outside} off the axis", rounded(mean)));
        _ = write!(
            shapes,
            "<g class=c{}><text y={}>{}{}</text><path class=grid d=\"M0 {y}H{WIDTH}\"/>",
            place % 8,
            y - 11,
            escape(entry.name),
            remark.unwrap_or_default()
        );
        for x in entry.values(index).filter_map(x) {
            _ = write!(
                shapes,
                "<circle cx={x:.1} cy={y} r=3 opacity=.45 style=\"fill:var(--colour)\"/>"
            );
        }
        // The mean of equal values may round to just beyond them.
        let mean = mean.map(|mean| {
            if outside == 0 {
                mean.clamp(least, greatest)
            } else {
                mean
            }
        });
        if let Some(x) = mean.and_then(x) {
            _ = write!(
                shapes,
                "<polyline class=all points=\"{x:.1},{} {x:.1},{}\"/>",
                y - 7,
                y + 7
            );
        }
        shapes += "</g>\n";
    }
    let (bottom, title) = (
        set.entries.len() * LINE + 16,
        escape(&heading(&set.judge.measures[index])),
    );
    format!(
        "<figure><figcaption>{title}</figcaption><svg role=img aria-label=\"{title}\" viewBox=\"0 0 {WIDTH} {}\">\n{shapes}<text y={bottom}>{}</text><text x={WIDTH} y={bottom} text-anchor=end>{}</text></svg></figure>\n",
        bottom + 4,
        rounded(least),
        rounded(greatest)
    )
}

/// The first and the last of each longest run of ascending ranks that lie closer than `difference`.
fn cliques(ranks: &[f64], difference: f64) -> Vec<[f64; 2]> {
    let mut reached = 0;
    let run = |(first, &rank): (usize, &f64)| {
        let last = ranks.partition_point(|other| other - rank < difference) - 1;
        (last > first.max(std::mem::replace(&mut reached, last))).then(|| [rank, ranks[last]])
    };
    ranks.iter().enumerate().filter_map(run).collect()
}

/// Demšar's diagram: the learners along an axis of mean ranks, the better half named on the left.
fn diagram(study: &Study, metric: &str, ranks: &Ranks) -> String {
    const AXIS: f64 = 360.0;
    const TOP: usize = 56;
    let mut learners: Vec<_> = ranks.means.iter().copied().zip(study.learners()).collect();
    learners.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (count, difference) = (learners.len(), ranks.test.critical_difference);
    let longest = study.learners().map(|name| name.width()).max().unwrap_or(0);
    let (margin, unit) = (
        70.0 + 7.5 * longest as f64,
        AXIS / difference.max(count as f64 - 1.0),
    );
    let x = |rank: f64| margin + (rank - 1.0) * unit;
    let (end, reach) = (x(count as f64), x(1.0 + difference));

    let mut shapes = format!(
        "<text x={margin} y=12>critical difference {difference:.2}</text><polyline points=\"{margin},16 {margin},20 {reach:.1},20 {reach:.1},16\"/><polyline points=\"{margin},{TOP} {end:.1},{TOP}\"/>\n"
    );
    for rank in 1..=count {
        let x = x(rank as f64);
        _ = write!(
            shapes,
            "<text x={x:.1} y={TOP} dy=-9 text-anchor=middle>{rank}</text><polyline points=\"{x:.1},{TOP} {x:.1},{}\"/>",
            TOP - 5
        );
    }
    let sorted: Vec<_> = learners.iter().map(|it| it.0).collect();
    let (cliques, half) = (cliques(&sorted, difference), count.div_ceil(2));
    let first_line = TOP + 24 + 8 * cliques.len();
    for (place, (rank, name)) in learners.into_iter().enumerate() {
        let (line, edge, gap, anchor) = match place < half {
            true => (place, margin - 10.0, -5, "end"),
            false => (count - 1 - place, end + 10.0, 5, "start"),
        };
        let (x, y) = (x(rank), first_line + 20 * line);
        _ = writeln!(
            shapes,
            "<polyline points=\"{x:.1},{TOP} {x:.1},{y} {edge:.1},{y}\"/><text x={edge:.1} y={y} dx={gap} dy=4 text-anchor={anchor}>{} ({rank:.2})</text>",
            escape(name)
        );
    }
    for (place, [first, last]) in cliques.into_iter().enumerate() {
        let (from, to, y) = (x(first) - 4.0, x(last) + 4.0, TOP + 12 + 8 * place);
        _ = write!(
            shapes,
            "<polyline class=all points=\"{from:.1},{y} {to:.1},{y}\"/>"
        );
    }
    let (width, height, metric) = (AXIS + 2.0 * margin, first_line + 20 * half, escape(metric));
    format!(
        "<figure><figcaption>{metric}</figcaption><p>{}</p><svg role=img aria-label=\"critical difference diagram of {metric}\" viewBox=\"0 0 {width} {height}\" style=\"max-width:{width}px\">\n{shapes}</svg></figure>\n",
        escape(&ranks.summary())
    )
}

//! What labelmeter costs a device, measured on linked images, and the most that it may cost.

use std::collections::HashMap;
use std::fmt;

use crate::Features::{self, Full, Minimal, Only};
use crate::{Image, Library, Platform, Program};

/// A line of the table: a figure and a limit for each of [`Platform::DEVICES`].
pub struct Line {
    what: String,
    figures: [Option<u64>; 3],
    limits: [Option<u64>; 3],
}

impl Line {
    pub const HEADER: &str =
        "| what | Cortex-M0 | Cortex-M4F | RV32 | budget |\n| --- | ---: | ---: | ---: | ---: |";

    fn new(what: &str, measure: impl Fn(Platform) -> Option<u64>) -> Self {
        Self {
            what: what.into(),
            figures: Platform::DEVICES.map(measure),
            limits: [None; 3],
        }
    }

    fn at_most(self, limit: u64) -> Self {
        let limits = self.figures.map(|figure| figure.and(Some(limit)));
        assert!(limits != [None; 3], "nothing measures {}", self.what);
        Self { limits, ..self }
    }

    pub fn is_over_budget(&self) -> bool {
        let mut pairs = self.figures.iter().zip(&self.limits);
        pairs.any(|(figure, limit)| limit.is_some() && figure > limit)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "| {} |", self.what)?;
        for figure in self.figures {
            write!(f, " {} |", figure.map_or(String::new(), |n| n.to_string()))?;
        }
        let mut limits: Vec<_> = self.limits.iter().flatten().map(u64::to_string).collect();
        limits.dedup();
        let verdict = if self.is_over_budget() { " OVER" } else { "" };
        write!(f, " {}{verdict} |", limits.join(", "))
    }
}

/// Whether a symbol betrays a panic path, formatting or a heap.
pub fn is_forbidden(symbol: &str) -> bool {
    let signs = [
        "panic",
        "unwind",
        "unwrap_failed",
        "expect_failed",
        "core::slice::index",
        "core::fmt",
        "alloc",
        "sbrk",
    ];
    signs.iter().any(|sign| symbol.contains(sign))
}

/// `flash.c` with these of its macros. Nothing else is linked, so every helper counts.
pub fn weigh(platform: Platform, features: Features, calls: &[&str]) -> Image {
    let program = Program::new("ffi-tests/c/flash.c")
        .flag("-nostartfiles")
        .flag("-Wl,--entry=entry");
    let with_call = |program: Program, call| program.flag(format!("-D{call}"));
    let program = calls.iter().fold(program, with_call);
    program.link(&Library::sealed(platform, features))
}

/// The flash and the static RAM that `calls` add to a program.
fn added(platform: Platform, features: Features, calls: &[&str]) -> (u64, u64) {
    let [without, with] = [&[], calls].map(|calls| weigh(platform, features, calls).sizes());
    let [code, data, zeroed] = [0, 1, 2].map(|index| with[index] - without[index]);
    (code + data, data + zeroed)
}

const BASE: &[&str] = &["BASE"];
const EVERY_CALL: &[&str] = &["BASE", "F32", "BATCH", "WINDOW", "SAVE", "LOAD", "MESSAGES"];

/// What `costs.c` prints on each device, by name.
fn run_costs(features: Features) -> impl Fn(&str, &str) -> Line {
    let mut figures = HashMap::new();
    for platform in Platform::DEVICES {
        let library = Library::sealed(platform, features);
        let printed = Program::new("ffi-tests/c/costs.c").link(&library).run();
        for (name, figure) in printed.lines().map(|line| line.split_once(' ').unwrap()) {
            figures.insert((platform, name.to_owned()), figure.parse().unwrap());
        }
    }
    move |what, name| Line::new(what, |on| figures.get(&(on, name.into())).copied())
}

/// The lines that the minimal and the full build decide. Every budget is among them.
pub fn budgeted() -> Vec<Line> {
    let flash = |features| move |on| Some(added(on, features, BASE).0);
    let forbidden = |on| {
        let symbols = weigh(on, Full, EVERY_CALL).symbols("--defined-only");
        Some(symbols.iter().filter(|name| is_forbidden(name)).count() as u64)
    };
    let (minimal, full) = (run_costs(Minimal), run_costs(Full));
    vec![
        Line {
            limits: [Some(7 << 10), Some(6 << 10), None],
            ..Line::new(
                "flash of init + `update_i8` + value, minimal",
                flash(Minimal),
            )
        },
        Line::new("the same, full build", flash(Full)),
        full("evaluator of 14 labels", "evaluator").at_most(512),
        full("`LABELMETER_EVALUATOR_SIZE(14)`", "macro").at_most(512),
        minimal("stack of an update, minimal", "stack").at_most(512),
        full("the same, full build, default options", "stack").at_most(512),
        full("the same, with Mulan's convention", "stack-rows"),
        full("the same, with every family", "stack-families"),
        Line::new("static RAM", |on| Some(added(on, Full, EVERY_CALL).1)).at_most(0),
        Line::new("symbols of a heap, panics or `core::fmt`", forbidden).at_most(0),
        minimal("instructions, 14 labels / 4, minimal", "instructions-14").at_most(1000),
        full("the same, full build", "instructions-14").at_most(1000),
        minimal("instructions, 174 labels / 26, minimal", "instructions-174").at_most(8000),
        full("the same, full build", "instructions-174").at_most(8000),
    ]
}

/// The flash that each further call adds to the minimal build.
pub fn calls() -> impl Iterator<Item = Line> {
    let calls = [
        ("F32", "`update_f32`"),
        ("BATCH", "`update`: all seven score types, every layout"),
        ("WINDOW", "`merge` and `subtract`"),
        ("SAVE", "`save`"),
        ("LOAD", "`load`"),
        ("MESSAGES", "`status_message`"),
    ];
    calls.into_iter().map(|(call, name)| {
        Line::new(&format!("flash added by {name}"), |on| {
            Some(added(on, Minimal, &["BASE", call]).0 - added(on, Minimal, BASE).0)
        })
    })
}

/// The flash that each Cargo feature adds. Each takes a build, so one device stands for all.
pub fn features() -> impl Iterator<Item = Line> {
    let features = [
        ("options", BASE),
        ("sets", BASE),
        ("ranking", BASE),
        ("top-k", BASE),
        ("curves", BASE),
        ("probabilities", BASE),
        ("standard-errors", &["BASE", "STANDARD_ERROR"]),
    ];
    features.into_iter().map(|(feature, calls)| {
        let (without, note) = match feature {
            "options" => (Minimal, ""),
            _ => (Only("options"), ", beyond `options`"),
        };
        Line::new(&format!("flash added by feature `{feature}`{note}"), |on| {
            let measure = || added(on, Only(feature), calls).0 - added(on, without, BASE).0;
            (on == Platform::CortexM4f).then(measure)
        })
    })
}

//! What the benchmarks share.

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use labelmeter::{Evaluator, Options};

pub type Group<'a> = BenchmarkGroup<'a, WallTime>;

/// `benches/five.py` reads the shape back from the group's name.
pub fn group(criterion: &mut Criterion, labels: usize, relevant: usize) -> Group<'_> {
    let mut group = criterion.benchmark_group(format!("{labels}-{relevant}"));
    group.sampling_mode(SamplingMode::Flat);
    group
}

/// Times `work`, which takes this many rows.
pub fn time<T>(group: &mut Group, name: &str, rows: usize, mut work: impl FnMut() -> T) {
    group.throughput(Throughput::Elements(rows as u64));
    group.bench_function(name, |bencher| bencher.iter(&mut work));
}

pub fn evaluator(labels: usize, options: &Options) -> Evaluator<Vec<u64>> {
    let memory = vec![0; Evaluator::words(labels, options).unwrap()];
    Evaluator::new(memory, labels, options).unwrap()
}

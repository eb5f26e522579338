//! Times the evaluator on generated rows. Each shape is a group, named `LABELS-RELEVANT`.

mod harness;
mod shapes;
mod uses;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(600));
    targets = shapes::bench, uses::bench
}
criterion_main!(benches);

//! labelmeter's side of `peers.py`: for each task named on standard input, prints its seconds.

// The product is private, so this is a second copy of it.
#[allow(dead_code, unused_imports, unexpected_cfgs)]
#[path = "../../src/kernel/similarity/mod.rs"]
mod similarity;

// It looks for this at `crate::num::sure`.
#[allow(dead_code, unused_imports)]
#[path = "../../src/num/sure.rs"]
pub mod sure;
use crate as num;

use std::{env, error::Error, fs, hint::black_box, io, time::Instant};

use labelmeter::learn::{Examples, Features, Kernel, Learner, Options, Scaling, Serial, Trainer};
use similarity::{DOT, LANES, Product};

/// Yeast's shape, and the test rows that come first in its standard split.
const FEATURES: usize = 103;
const LABELS: usize = 14;
const TEST_ROWS: usize = 917;

type Outcome = Result<(), Box<dyn Error>>;

/// Every row's dot product with every row, from row-major input, as `sgemm` gives it.
fn all_pairs(values: &[f32], out: &mut [f32], compute: fn(&Product<f32>, &mut [f32], usize)) {
    let rows = values.len() / FEATURES;
    let width = rows.next_multiple_of(LANES);
    let mut panels = vec![0.0; width * FEATURES];
    for (index, row) in values.chunks(FEATURES).enumerate() {
        let panel = &mut panels[index / LANES * LANES * FEATURES + index % LANES..];
        panel
            .iter_mut()
            .step_by(LANES)
            .zip(row)
            .for_each(|(cell, &value)| *cell = value);
    }
    for (left, out) in values
        .chunks(similarity::BLOCK * FEATURES)
        .zip(out.chunks_mut(similarity::BLOCK * width))
    {
        let product = Product {
            rows: left.len() / FEATURES,
            columns: rows,
            depth: FEATURES,
            left,
            left_row: FEATURES,
            left_step: 1,
            right: &panels,
            right_panel: LANES * FEATURES,
            right_step: LANES,
        };
        compute(&product, out, width);
    }
    black_box(out);
}

/// Everything from the checks of the input to the test rows' labels, allocation included.
fn fit_and_predict(options: &Options, values: &[f32], truth: &[u8]) -> Outcome {
    let (test, training) = values.split_at(TEST_ROWS * FEATURES);
    let examples = Examples::new(
        Features::dense(training, FEATURES)?,
        &truth[TEST_ROWS * LABELS..],
        LABELS,
    )?;
    let trainer = Trainer::new(options, examples.shape())?;
    let (mut workspace, mut bytes) = (
        vec![0; trainer.workspace_size()],
        vec![0; trainer.model_size()],
    );
    let model = trainer.train(&examples, &mut Serial, &mut workspace, &mut bytes)?;
    let (mut scores, mut predictions) =
        (vec![0.0; TEST_ROWS * LABELS], vec![0; TEST_ROWS * LABELS]);
    let mut workspace = vec![0; model.workspace_size(TEST_ROWS)];
    model.predict(
        &Features::dense(test, FEATURES)?,
        &mut workspace,
        &mut scores,
        &mut predictions,
    )?;
    black_box((scores, predictions));
    Ok(())
}

fn main() -> Outcome {
    let Some(path) = env::args()
        .nth(1)
        .filter(|argument| !argument.starts_with('-'))
    else {
        println!("Run benches/learn/peers.py, which drives this program.");
        return Ok(());
    };
    let cells: Vec<f32> = fs::read(path)?
        .as_chunks()
        .0
        .iter()
        .map(|&cell| f32::from_ne_bytes(cell))
        .collect();
    let rows = cells.len() / (FEATURES + LABELS);
    let (values, truth) = cells.split_at(rows * FEATURES);
    let truth: Vec<u8> = truth.iter().map(|&cell| cell as u8).collect();
    let mut out = vec![1.0; rows * rows.next_multiple_of(LANES)];

    for task in io::stdin().lines() {
        let task = task?;
        let start = Instant::now();
        match task.split_whitespace().collect::<Vec<_>>()[..] {
            ["product"] => all_pairs(values, &mut out, |product, out, row| {
                product.compute::<DOT>(out, row)
            }),
            #[cfg(target_arch = "x86_64")]
            ["product", "avx2"] => all_pairs(values, &mut out, |product, out, row| {
                assert!(similarity::x86::avx2::<DOT, f32>(product, out, row))
            }),
            [learner, kernel, tuning] => {
                let mut options = Options::new(Learner::from_name(learner).ok_or("learner")?);
                options.kernel = Kernel::from_name(kernel).ok_or("kernel")?;
                if tuning == "fixed" {
                    (options.scaling, options.gamma, options.lambda) =
                        (Scaling::None, Some(1.0), Some(1.0));
                }
                fit_and_predict(&options, values, &truth)?;
            }
            _ => return Err(format!("unknown task: {task}").into()),
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}

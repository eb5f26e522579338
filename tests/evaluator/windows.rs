//! A window is an evaluator of its latest blocks' rows.

use fastrand::Rng;
use labelmeter::{Batch, ErrorKind, Evaluator, Family, LabelSets, Metric, Options, Scores, Window};

use crate::rows::{Rows, Tables, evaluator, random_options, snapshot};

#[test]
fn it_has_the_totals_of_its_blocks_under_any_options() {
    let mut random = Rng::with_seed(12);
    for _ in 0..60 {
        let (labels, blocks) = (random.usize(1..40), random.usize(1..6));
        let tables = Tables::generate(&mut random, labels);
        let options = random_options(&mut random, &tables);
        // Spare words, and what they held, must not matter.
        let memory = vec![7; Window::words(labels, &options, blocks).unwrap() + random.usize(..3)];
        let mut window = Window::new(memory, labels, &options, blocks).unwrap();
        let mut parts = Vec::new();
        for _ in 0..12 {
            let count = random.usize(..9);
            let rows = Rows::generate(&mut random, count, labels, &options);
            window.update_batch(&rows.batch()).unwrap();
            parts.push(rows.evaluate(&options));

            let mut buffer = vec![0; window.block_snapshot_size()];
            assert!(window.save_block(&mut buffer).unwrap() == snapshot(parts.last().unwrap()));
            let [mut got, mut wanted] = [(); 2].map(|()| evaluator(labels, &options));
            got.merge(&window.evaluator()).unwrap();
            for part in parts.iter().rev().take(blocks) {
                wanted.merge(part).unwrap();
            }
            assert!(
                snapshot(&got) == snapshot(&wanted),
                "{blocks} blocks, {options:?}"
            );

            if random.u8(..10) == 0 {
                window.reset();
                parts.clear();
            }
            window.advance();
        }
    }
}

#[test]
fn it_needs_a_block_and_its_memory() {
    let options = Options::new();
    let refusal = |words, blocks| {
        Window::new(vec![0; words], 3, &options, blocks)
            .unwrap_err()
            .kind()
    };
    let words = Window::words(3, &options, 4).unwrap();
    assert_eq!(refusal(words - 1, 4), ErrorKind::MemoryTooSmall);
    assert_eq!(refusal(words, 0), ErrorKind::InvalidOption);
    assert_eq!(refusal(words, usize::MAX), ErrorKind::SizeOverflow);
}

#[test]
fn a_fixed_point_value_that_does_not_fit_is_refused() {
    let options = Options::new().families(Family::Sets).weighted(true);
    let mut evaluator = Evaluator::new([0; 256], 1, &options).unwrap();
    let batch = Batch::new(1, LabelSets::bytes(&[1]));
    let batch = batch.scores(Scores::dense(&[0.9])).weights(&[1e18]);
    evaluator.update_batch(&batch).unwrap();
    let hits = |scale| evaluator.value_fixed(Metric::LabelTruePositives, Some(0), scale);
    assert_eq!(hits(9).unwrap(), 9_000_000_000_000_000_000);
    assert_eq!(hits(10).unwrap_err().kind(), ErrorKind::ValueTooLarge);
}

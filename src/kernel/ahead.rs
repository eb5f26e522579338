//! Asks for a batch's later cells while earlier ones are ranked. Memory would otherwise stand idle
//! then, and the next tile would wait for it.

use super::vector::Native;
use crate::input::batch::Stream;

/// The cells of one step: a cache line of bytes.
const STEP: usize = 64;

/// The next cells to ask for in a batch's truth, scores and predictions. They need not exist.
#[derive(Clone, Copy)]
pub(crate) struct Ahead {
    next: [*const u8; 3],
    /// The bytes of a step.
    steps: [usize; 3],
    /// The steps that are still to take.
    left: usize,
}

impl Ahead {
    pub const NOWHERE: Self = Self {
        next: [core::ptr::null(); 3],
        steps: [0; 3],
        left: 0,
    };

    /// For `cells` cells from this row and column on, as if there were no gap between rows.
    #[inline(always)]
    pub fn new(streams: &[Stream; 3], row: usize, column: usize, cells: usize) -> Self {
        let offset = |stream: &Stream| {
            row.wrapping_mul(stream.stride)
                .wrapping_add(column * stream.cell_bits / 8)
        };
        Self {
            next: streams.map(|stream| stream.start.wrapping_add(offset(&stream))),
            steps: streams.map(|stream| STEP / 8 * stream.cell_bits),
            left: cells.div_ceil(STEP),
        }
    }

    #[inline(always)]
    pub fn steps(&mut self, cpu: Native, count: usize) {
        for _ in 0..count {
            self.step(cpu);
        }
    }

    /// Asks for the next 64 cells.
    #[inline(always)]
    pub fn step(&mut self, cpu: Native) {
        let ([truth, scores, predictions], [truth_step, step, prediction_step]) =
            (self.next, self.steps);
        if self.left == 0 {
            return;
        }
        cpu.prefetch(truth);
        cpu.prefetch(scores);
        if step > STEP {
            (1..4).for_each(|quarter| cpu.prefetch(scores.wrapping_add(quarter * (step / 4))));
        }
        if prediction_step > 0 {
            cpu.prefetch(predictions);
        }
        self.next = [
            truth.wrapping_add(truth_step),
            scores.wrapping_add(step),
            predictions.wrapping_add(prediction_step),
        ];
        self.left -= 1;
    }
}

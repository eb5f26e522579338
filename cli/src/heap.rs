//! The command's evaluators, which live on the heap.

use crate::failure::{Failure, Result};

pub type Evaluator = labelmeter::Evaluator<Vec<u64>>;

/// Zeroed words for an evaluator, or a refusal that says how many.
pub fn allocate(words: usize) -> Result<Vec<u64>> {
    const MAX_MEBIBYTES: usize = 4096;
    let mebibytes = words >> 17;
    let mut memory = Vec::new();
    if mebibytes > MAX_MEBIBYTES || memory.try_reserve_exact(words).is_err() {
        return Err(Failure::Data(format!(
            "the totals would take {mebibytes} MiB, more than there is or than the limit of {MAX_MEBIBYTES}; ask for fewer --families"
        )));
    }
    memory.resize(words, 0);
    Ok(memory)
}

//! A batch as the engine takes it, whatever its layouts and score type.

#[cfg(has_vectors)]
use crate::input::batch::Stream;
use crate::input::decode::{Decode, DenseRows, Request};
use crate::input::tile::Tile;
use crate::kernel::cpu::{Cpu, Native, Portable};
use crate::{Batch, Result, Score, ScoreType};

/// Where the engine gets its tiles.
pub(crate) trait Source {
    fn fill(&self, cpu: impl Cpu, request: &Request, tile: &mut Tile) -> Result<()>;

    #[cfg(has_vectors)]
    fn streams(&self, labels: usize) -> [Stream; 3];
}

/// Compiled into the engine, which makes that small and quick to start, but one for each score type.
impl<S: Score> Source for DenseRows<'_, S> {
    #[inline(always)]
    fn fill(&self, cpu: impl Cpu, request: &Request, tile: &mut Tile) -> Result<()> {
        self.decode(cpu, request, tile)
    }

    #[cfg(has_vectors)]
    fn streams(&self, labels: usize) -> [Stream; 3] {
        Decode::streams(self, labels)
    }
}

/// Behind a call, so that one engine serves all score types and layouts.
impl Source for &dyn AnySource {
    #[inline(always)]
    fn fill(&self, cpu: impl Cpu, request: &Request, tile: &mut Tile) -> Result<()> {
        self.fill_any(cpu.vectors(), request, tile)
    }

    #[cfg(has_vectors)]
    fn streams(&self, labels: usize) -> [Stream; 3] {
        self.any_streams(labels)
    }
}

pub(crate) trait AnySource {
    fn fill_any(&self, vectors: Option<Native>, request: &Request, tile: &mut Tile) -> Result<()>;

    #[cfg(has_vectors)]
    fn any_streams(&self, labels: usize) -> [Stream; 3];
}

impl<D: Decode> AnySource for D {
    fn fill_any(&self, vectors: Option<Native>, request: &Request, tile: &mut Tile) -> Result<()> {
        match vectors {
            #[cfg(has_vectors)]
            Some(cpu) => cpu.run(
                #[inline(always)]
                || self.decode(cpu, request, tile),
            ),
            _ => self.decode(Portable, request, tile),
        }
    }

    #[cfg(has_vectors)]
    fn any_streams(&self, labels: usize) -> [Stream; 3] {
        self.streams(labels)
    }
}

/// Rows whose buffers have the right lengths.
#[derive(Clone, Copy)]
pub(crate) struct Feed<'a, S> {
    pub source: S,
    pub rows: usize,
    pub weights: Option<&'a [f64]>,
    pub score_type: Option<ScoreType>,
    pub has_predictions: bool,
    /// Whether some of the matrices are index lists, and whether all are.
    pub has_lists: bool,
    pub is_sparse: bool,
    pub has_listed_scores: bool,
}

pub(crate) type AnyFeed<'a> = Feed<'a, &'a dyn AnySource>;

impl<S> Feed<'_, S> {
    #[inline(always)]
    pub fn dense(rows: usize, score_type: ScoreType, source: S) -> Self {
        Self {
            source,
            rows,
            weights: None,
            score_type: Some(score_type),
            has_predictions: false,
            has_lists: false,
            is_sparse: false,
            has_listed_scores: false,
        }
    }
}

impl<'a> AnyFeed<'a> {
    pub fn of<S: Score>(batch: &'a Batch<S>) -> Self {
        Self {
            source: batch,
            rows: batch.rows,
            weights: batch.weights,
            score_type: batch.scores.map(|_| S::TYPE),
            has_predictions: batch.predictions.is_some(),
            has_lists: batch.has_lists(),
            is_sparse: batch.is_sparse(),
            has_listed_scores: batch.scores.is_some_and(|scores| scores.is_sparse()),
        }
    }
}

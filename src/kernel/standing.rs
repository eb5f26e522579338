//! What the kernels say of a row.

use crate::input::score::Key;
#[cfg(has_vectors)]
use crate::input::tile::Tile;

/// The sizes of a row's sets of labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overlap {
    pub missing: u32,
    pub relevant: u32,
    pub predicted: u32,
    /// The labels that are both relevant and predicted.
    pub hits: u32,
}

/// Where one relevant cell stands in its row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Standing {
    /// The cell's place in the row.
    pub column: u32,
    /// The cells with a greater key.
    pub above: u32,
    /// The cells with an equal key, itself included.
    pub tied: u32,
    /// Those of `tied` in an earlier column.
    pub before: u32,
    /// The same three counts, of relevant cells alone.
    pub relevant_above: u32,
    pub relevant_tied: u32,
    pub relevant_before: u32,
}

// SAFETY: it is `repr(C)`, and all its fields are `u32`.
unsafe impl bytemuck::Zeroable for Standing {}
// SAFETY: the same, so it has no padding.
unsafe impl bytemuck::Pod for Standing {}

/// How much of a [`Standing`] must be right. Each level costs more, and includes those before it.
/// Cells that a level does not tell from tied ones may be counted as tied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// `above + tied`, and the same of the relevant cells.
    Ranks,
    /// The relevant cells' counts, with the tied ones in some order.
    RelevantTies,
    /// `above` and `tied`.
    Ties,
    /// `before`, and that order is the columns'.
    Order,
    /// `column`.
    Columns,
}

/// Takes a row's standings, in no particular order.
pub(crate) trait Fold {
    fn detail(&self) -> Detail;
    fn add(&mut self, standing: &Standing);

    /// Its sums, if it wants nothing but those of the cells' ranks. A kernel may then add to them
    /// in place of giving standings.
    #[inline(always)]
    fn max_sums(&mut self) -> Option<&mut Sums> {
        None
    }
}

/// Sums over a row's relevant labels, each at one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sums {
    pub top_is_relevant: bool,
    /// The rank of the last.
    pub depth: u32,
    /// The irrelevant labels above each.
    pub misordered: u64,
    /// The precision at each, as terms.
    pub precisions: u128,
}

/// A row that is ready to give its standings.
pub(crate) trait Ranking {
    /// Whether a relevant cell is unlisted.
    fn has_unlisted(&self) -> bool;
    fn fold<F: Fold>(self, fold: F) -> Option<F>;
}

/// Takes a tile's rows to rank.
pub(crate) trait Visitor {
    /// That of the folds that it will use.
    #[cfg(has_vectors)]
    fn detail(&self) -> Detail;
    fn rank(&mut self, row: usize, ranking: impl Ranking) -> Option<()>;
}

/// A tile from the start of some row on, with its slack.
#[cfg(has_vectors)]
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a, K> {
    pub width: usize,
    pub has_missing: bool,
    pub keys: &'a [K],
    pub truth: &'a [u8],
    pub predicted: &'a [u8],
}

#[cfg(has_vectors)]
impl<'a, K: Key> Cells<'a, K> {
    /// With slices of one length, so that one bounds check serves them all.
    #[inline(always)]
    pub fn of(tile: &'a Tile) -> Option<Self> {
        let length = tile.keys_from::<K>(0).len().min(tile.truth.len());
        Some(Self {
            width: tile.width,
            has_missing: tile.has_missing,
            keys: tile.keys_from(0).get(..length)?,
            truth: tile.truth.get(..length)?,
            predicted: tile.predicted.get(..length)?,
        })
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> Option<Self> {
        let start = row * self.width;
        let (truth, predicted) = (self.truth.get(start..)?, self.predicted.get(start..)?);
        Some(Self {
            keys: self.keys.get(start..)?,
            truth,
            predicted,
            ..self
        })
    }
}

/// A scanned row of scores or keys, for the portable kernels.
pub(crate) struct Scanned<'a, T> {
    pub keys: &'a [T],
    pub truth: &'a [u8],
    /// The relevant cells. Their keys are the first of `spare`, in order.
    pub relevant: usize,
    pub spare: &'a mut [u64],
    /// Where scores have 8 bits, the greatest key that one can have.
    pub byte_limit: Option<u8>,
}

/// For one key of a row: how many cells, and how many relevant ones, compare with it in some way.
pub(super) type Count = (u32, u32);

impl Standing {
    /// From the cells whose key is at least this one's, and those known to exceed it.
    #[inline(always)]
    pub(super) fn new((rank, hits): Count, (above, relevant_above): Count) -> Self {
        Self {
            above,
            tied: rank - above,
            relevant_above,
            relevant_tied: hits - relevant_above,
            ..Self::default()
        }
    }

    /// Gives `fold` each relevant cell of the group of tied ones that this stands for.
    #[inline(always)]
    pub(super) fn add_group(mut self, fold: &mut impl Fold) {
        while self.relevant_before < self.relevant_tied {
            fold.add(&self);
            self.relevant_before += 1;
        }
    }

    /// Fills in what `detail` asks beyond the counts, for the relevant key at `place`.
    /// `locate` finds `column` and `before` from that key and `relevant_before`.
    #[inline(always)]
    pub(super) fn complete<K: Key>(
        &mut self,
        detail: Detail,
        relevant: &[K],
        place: usize,
        locate: impl FnOnce(K, u32) -> Option<(u32, u32)>,
    ) -> Option<()> {
        let (&key, earlier) = relevant.get(..=place)?.split_last()?;
        if self.relevant_tied > 1 {
            self.relevant_before = earlier.iter().map(|&other| u32::from(other == key)).sum();
        }
        if detail == Detail::Columns || (detail == Detail::Order && self.tied > 1) {
            (self.column, self.before) = locate(key, self.relevant_before)?;
        }
        Some(())
    }
}

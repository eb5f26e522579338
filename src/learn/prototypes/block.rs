//! What a block of rows adds to the sums of each pass.
//!
//! Every matrix over the centres has a column for each, then one for the bias, whose similarity is
//! always 1, then padding up to [`width`].

use crate::kernel::cpu::vectorized;
use crate::kernel::similarity::{DOT, LANES, Product, SUBTRACT};
use crate::learn::expansion::decay;
use crate::learn::fit::block;
use crate::learn::memory::{
    at, carve, cast, column, fill, first, first_mut, grid, round_up, row_mut, rows, rows_mut, set,
};
use crate::learn::scaling::Scaler;
use crate::learn::vector::{apply, larger, squared_length};
use crate::learn::{Features, Info};
use crate::num::sure::Sure;

pub(super) fn width(info: &Info) -> usize {
    round_up::<LANES>(info.centres + 1)
}

pub(super) fn label_width(info: &Info) -> usize {
    round_up::<LANES>(info.labels)
}

/// The rows in the sums of any pass.
pub(super) fn sum_rows(info: &Info) -> usize {
    (info.features + 1).max(info.centres + 1 + info.labels)
}

/// The model in the making.
pub(super) struct Parameters<'a> {
    /// A row for each feature, and last minus half the squared lengths.
    pub centres: &'a mut [f32],
    /// A, then b: a row of [`label_width`] for each column.
    pub by_centre: &'a mut [f32],
    /// The same, with a row for each label.
    pub by_label: &'a mut [f32],
    /// L⁻ᵀ, where L Lᵀ is the matrix of the normal equations.
    pub whitening: &'a mut [f32],
}

pub(super) fn sizes(info: &Info) -> [usize; 5] {
    let (count, width) = (block(info), width(info));
    [
        grid::<f32>(count, info.features + 1),
        grid::<f32>(count, width),
        grid::<f32>(count, label_width(info)),
        grid::<f32>(count, width),
        grid::<f32>(STRIP.min(sum_rows(info)), width),
    ]
}

/// The rows of a product that are added to the sums at a time, while they are in the cache.
const STRIP: usize = 48;

/// A worker's scratch, holding some rows or some centres.
pub(super) struct Block<'a> {
    info: &'a Info,
    parameters: &'a Parameters<'a>,
    count: usize,
    /// Each scaled, and followed by a 1.
    rows: &'a mut [f32],
    /// To each centre: squared distances, and then similarities.
    measures: &'a mut [f32],
    /// The truth, and then what the scores miss it by.
    misses: &'a mut [f32],
    /// How much each row draws each centre.
    pulls: &'a mut [f32],
    strip: &'a mut [f32],
}

impl<'a> Block<'a> {
    pub fn new(info: &'a Info, parameters: &'a Parameters, scratch: &'a mut [u8]) -> Self {
        let [rows, measures, misses, pulls, strip] = carve(scratch, sizes(info)).sure().map(cast);
        Self {
            info,
            parameters,
            count: 0,
            rows,
            measures,
            misses,
            pulls,
            strip,
        }
    }

    /// Takes examples, and measures their distances.
    pub fn load(&mut self, scaler: Scaler, features: &Features, truth: &[u8]) {
        let info = self.info;
        self.count = features.rows();
        for (row, scaled) in features.iter().zip(rows_mut(self.rows, info.features + 1)) {
            scaler.scale(row, first_mut(scaled, info.features));
        }
        let misses = rows_mut(self.misses, label_width(info));
        for (misses, truth) in misses.zip(rows(truth, info.labels)).take(self.count) {
            misses.fill(0.0);
            fill(misses, truth.iter().map(|&cell| cell.into()));
        }
        self.measure();
    }

    /// Takes the centres from `start` on as its rows, and returns their similarities. The penalty's
    /// gradient is the error's, with -λA for the misses.
    pub fn load_centres(&mut self, start: usize) -> &[f32] {
        let (info, parameters) = (self.info, self.parameters);
        self.count = block(info).min(info.centres - start);
        for index in 0..self.count {
            let centre = column(parameters.centres, width(info), start + index);
            fill(row_mut(self.rows, info.features + 1, index), centre);
            let weights = column(parameters.by_label, width(info), start + index);
            let misses = row_mut(self.misses, label_width(info), index);
            fill(misses, weights.map(|weight| -info.lambda * weight));
        }
        self.measure();
        self.apply_kernel();
        first(self.measures, self.count * width(info))
    }

    fn measure(&mut self) {
        let (info, width) = (self.info, width(self.info));
        let length = info.features + 1;
        rows_mut(self.rows, length).for_each(|row| set(row, info.features, 1.0));
        let (left, right) = ((&*self.rows, length), (&*self.parameters.centres, width));
        Product::of([self.count, length, info.centres], left, right)
            .compute::<DOT>(self.measures, width);
        let pairs = rows(self.rows, length).zip(rows_mut(self.measures, width));
        for (row, measures) in pairs.take(self.count) {
            let own = squared_length(first(row, info.features));
            apply(measures, |half| larger(own - 2.0 * half, 0.0));
        }
    }

    pub fn apply_kernel(&mut self) {
        let info = self.info;
        for measures in rows_mut(self.measures, width(info)).take(self.count) {
            let (centres, rest) = measures.split_at_mut_checked(info.centres).sure();
            decay(info, centres, 0.0);
            rest.fill(0.0);
            set(rest, 0, 1.0);
        }
    }

    /// Turns the truth into misses.
    pub fn subtract_scores(&mut self) {
        let (info, stride) = (self.info, label_width(self.info));
        let left = (&*self.measures, width(info));
        let right = (&*self.parameters.by_centre, stride);
        Product::of([self.count, info.centres + 1, info.labels], left, right)
            .compute::<SUBTRACT>(self.misses, stride);
    }

    /// Adds each row, with its 1, to the column of the nearest centre.
    pub fn add_to_nearest(&mut self, sums: &mut [f64]) {
        let (info, width) = (self.info, width(self.info));
        let pairs = rows(self.measures, width).zip(rows_mut(self.pulls, width));
        for (distances, pulls) in pairs.take(self.count) {
            let nearer = |best, next| match at(distances, next) < at(distances, best) {
                true => next,
                false => best,
            };
            pulls.fill(0.0);
            set(pulls, (0..info.centres).fold(0, nearer), 1.0);
        }
        self.add_pulled_rows(sums);
    }

    /// Adds the rows of KᵀK, then those of YᵀK.
    pub fn add_normal_equations(&mut self, sums: &mut [f64]) {
        let (info, width) = (self.info, width(self.info));
        let (columns, right) = (info.centres + 1, (&*self.measures, width));
        let (gram, sides) = sums.split_at_mut_checked(columns * width).sure();
        let product = Product::of([columns, self.count, columns], right, right);
        add_product(product.with_left_transposed(), self.strip, gram);
        let truth = (&*self.misses, label_width(info));
        let product = Product::of([info.labels, self.count, columns], truth, right);
        add_product(product.with_left_transposed(), self.strip, sides);
    }

    /// The squared error of the rows, were each left out: its misses over 1 - its leverage.
    pub fn left_out_error(&mut self) -> f64 {
        let (info, width) = (self.info, width(self.info));
        let columns = info.centres + 1;
        let (left, right) = (&*self.measures, &*self.parameters.whitening);
        Product::of(
            [self.count, columns, columns],
            (left, width),
            (right, width),
        )
        .compute::<DOT>(self.pulls, width);
        let pairs = rows(self.pulls, width).zip(rows(self.misses, label_width(info)));
        let error = |(whitened, misses)| {
            let rest = f64::from(larger(1.0 - squared_length(first(whitened, columns)), 1e-6));
            f64::from(squared_length(first(misses, info.labels))) / (rest * rest)
        };
        pairs.take(self.count).map(error).sum()
    }

    /// Adds each row, with its 1, to each centre's column, times (misses Aᵀ) ∘ K. The objective
    /// falls fastest along the sum of those pulls times (row - centre).
    pub fn add_pulls(&mut self, sums: &mut [f64]) {
        let (info, width) = (self.info, width(self.info));
        let left = (&*self.misses, label_width(info));
        let right = (&*self.parameters.by_label, width);
        Product::of([self.count, info.labels, info.centres], left, right)
            .compute::<DOT>(self.pulls, width);
        let pulls = first_mut(self.pulls, self.count * width);
        for (pull, similarity) in pulls.iter_mut().zip(&*self.measures) {
            *pull *= similarity;
        }
        self.add_pulled_rows(sums);
    }

    fn add_pulled_rows(&mut self, sums: &mut [f64]) {
        let (info, length) = (self.info, self.info.features + 1);
        let (left, right) = ((&*self.rows, length), (&*self.pulls, width(info)));
        let product = Product::of([length, self.count, info.centres], left, right);
        add_product(product.with_left_transposed(), self.strip, sums);
    }
}

/// `sums` += `product`. Both have rows as long as those of its right matrix.
fn add_product(product: Product<f32>, strip: &mut [f32], sums: &mut [f64]) {
    let width = product.right_step;
    let parts = rows_mut(first_mut(sums, product.rows * width), STRIP * width);
    for (index, sums) in parts.enumerate() {
        let start = index * STRIP;
        let part = Product {
            rows: STRIP.min(product.rows - start),
            left: product.left.get(start * product.left_row..).sure(),
            ..product
        };
        part.compute::<DOT>(strip, width);
        vectorized(
            #[inline(always)]
            || {
                for (sums, values) in rows_mut(sums, width).zip(rows(strip, width)) {
                    for (sum, &value) in sums.iter_mut().zip(first(values, product.columns)) {
                        *sum += f64::from(value);
                    }
                }
            },
        );
    }
}

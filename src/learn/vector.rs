//! Arithmetic whose order is fixed, so that vectorising it changes no bit.

/// Unlike `f32::max`, this settles which zero wins.
#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Brings `value` within ±`limit`. NaN becomes -`limit`.
#[inline(always)]
pub(super) fn saturate(value: f32, limit: f32) -> f32 {
    smaller(larger(value, -limit), limit)
}

/// Combines `term` of each value in eight interleaved chains, then combines those.
#[inline(always)]
pub(super) fn reduce(
    values: &[f32],
    start: f32,
    term: impl Fn(f32) -> f32,
    combine: impl Fn(f32, f32) -> f32,
) -> f32 {
    let (groups, rest) = values.as_chunks::<8>();
    let mut chains = [start; 8];
    for group in groups {
        for (chain, &value) in chains.iter_mut().zip(group) {
            *chain = combine(term(value), *chain);
        }
    }
    let rest = rest.iter().map(|&value| term(value));
    chains.into_iter().chain(rest).fold(start, combine)
}

pub(super) fn total(values: &[f32]) -> f32 {
    reduce(values, 0.0, |value| value, |a, b| a + b)
}

pub(super) fn squared_length(values: &[f32]) -> f32 {
    reduce(values, 0.0, |value| value * value, |a, b| a + b)
}

/// `sums` += `factor` x `values`.
#[inline(always)]
pub(super) fn add_multiple(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[inline(always)]
pub(super) fn apply(values: &mut [f32], function: impl Fn(f32) -> f32) {
    for value in values {
        *value = function(*value);
    }
}

/// The sum of products, in double precision.
pub(super) fn dot<A: Into<f64>, B: Into<f64>>(
    a: impl IntoIterator<Item = A>,
    b: impl IntoIterator<Item = B>,
) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| a.into() * b.into()).sum()
}

/// The sum of the products of `a` and what `widen` makes of `b`, in eight interleaved chains.
#[inline(always)]
pub(super) fn inner_product<T: Copy>(a: &[f32], b: &[T], widen: impl Fn(T) -> f32) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut chains = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        chains
            .iter_mut()
            .zip(a.iter().zip(b))
            .for_each(|(chain, (a, &b))| *chain += a * widen(b));
    }
    chains
        .into_iter()
        .chain(a_rest.iter().zip(b_rest).map(|(a, &b)| a * widen(b)))
        .sum()
}

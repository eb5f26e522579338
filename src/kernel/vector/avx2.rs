//! The x86-64 back end, chosen at run time.

use super::{LANES, PIVOTS, Vector, parted_lanes};
use core::arch::x86_64::*;

cpufeatures::new!(detected, "avx2", "bmi1", "bmi2", "popcnt");

/// Runs `work` with AVX2 enabled, or hands it back if this CPU has none.
#[inline(always)]
pub(super) fn run<T, F: FnOnce() -> T>(work: F) -> Result<T, F> {
    if detected::get() {
        // SAFETY: the CPU and the system support every feature that `enabled` asks for.
        Ok(unsafe { enabled(work) })
    } else {
        Err(work)
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn enabled<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Only to be named inside a closure that is given to [`run`].
#[derive(Clone, Copy)]
pub(super) struct Native(__m256i);

macro_rules! avx2 {
    ($body:expr) => {
        // SAFETY: `Native` is used only under `run`, and every load is of a length just checked.
        unsafe { $body }
    };
}

macro_rules! binary {
    ($($method:ident = $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(avx2!($intrinsic(self.0, other.0)))
        }
    )*};
}

impl Vector for Native {
    binary! {
        add = _mm256_add_epi32,
        sub = _mm256_sub_epi32,
        mul = _mm256_mullo_epi32,
        and = _mm256_and_si256,
        or = _mm256_or_si256,
        xor = _mm256_xor_si256,
        max = _mm256_max_epi32,
        gt = _mm256_cmpgt_epi32,
        eq = _mm256_cmpeq_epi32,
        with_signs = _mm256_sign_epi32,
    }

    #[inline(always)]
    fn splat(value: i32) -> Self {
        Self(avx2!(_mm256_set1_epi32(value)))
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        let start = bytes.as_ptr();
        Self(avx2!(match bytes.len() {
            8 => _mm256_cvtepi8_epi32(_mm_loadl_epi64(start.cast())),
            16 => _mm256_cvtepi16_epi32(_mm_loadu_si128(start.cast())),
            32 => _mm256_loadu_si256(start.cast()),
            _ => _mm256_setzero_si256(),
        }))
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8; 64]) -> (Self, Self) {
        let pairs = bytes.as_ptr().cast::<f32>();
        avx2!({
            // Shuffles stay within 128 bits, so the quarters are crossed as they are loaded.
            let even = _mm256_loadu2_m128(pairs.add(8), pairs);
            let odd = _mm256_loadu2_m128(pairs.add(12), pairs.add(4));
            let high = _mm256_shuffle_ps::<0b11_01_11_01>(even, odd);
            let low = _mm256_shuffle_ps::<0b10_00_10_00>(even, odd);
            (
                Self(_mm256_castps_si256(high)),
                Self(_mm256_castps_si256(low)),
            )
        })
    }

    #[inline(always)]
    fn to_array(self) -> [u32; LANES] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        Self(avx2!(_mm256_srai_epi32::<BITS>(self.0)))
    }

    #[inline(always)]
    fn look_up(self, table: &[u32; 16]) -> Self {
        let [first, second]: [__m256; 2] = bytemuck::cast(*table);
        Self(avx2!(_mm256_castps_si256(_mm256_blendv_ps(
            _mm256_permutevar8x32_ps(first, self.0),
            _mm256_permutevar8x32_ps(second, self.0),
            _mm256_castsi256_ps(_mm256_slli_epi32::<28>(self.0)),
        ))))
    }

    #[inline(always)]
    fn transpose([a, b, c, d, e, f, g, h]: [Self; LANES]) -> [Self; LANES] {
        let [a, b, c, d] = transpose_halves(a.0, b.0, c.0, d.0);
        let [e, f, g, h] = transpose_halves(e.0, f.0, g.0, h.0);
        avx2!([
            Self(_mm256_permute2x128_si256::<0x20>(a, e)),
            Self(_mm256_permute2x128_si256::<0x20>(b, f)),
            Self(_mm256_permute2x128_si256::<0x20>(c, g)),
            Self(_mm256_permute2x128_si256::<0x20>(d, h)),
            Self(_mm256_permute2x128_si256::<0x31>(a, e)),
            Self(_mm256_permute2x128_si256::<0x31>(b, f)),
            Self(_mm256_permute2x128_si256::<0x31>(c, g)),
            Self(_mm256_permute2x128_si256::<0x31>(d, h)),
        ])
    }

    #[inline(always)]
    fn sums([a, b, c, d]: [Self; PIVOTS]) -> Self {
        Self(avx2!({
            let ab = _mm256_add_epi32(
                _mm256_unpacklo_epi32(a.0, b.0),
                _mm256_unpackhi_epi32(a.0, b.0),
            );
            let cd = _mm256_add_epi32(
                _mm256_unpacklo_epi32(c.0, d.0),
                _mm256_unpackhi_epi32(c.0, d.0),
            );
            let halves =
                _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
            _mm256_add_epi32(halves, _mm256_permute2x128_si256::<1>(halves, halves))
        }))
    }

    #[inline(always)]
    fn part(self, marks: u8) -> Self {
        let lanes = Self::load(parted_lanes(marks));
        Self(avx2!(_mm256_permutevar8x32_epi32(self.0, lanes.0)))
    }

    #[inline(always)]
    fn to_bytes([a, b, c, d]: [Self; 4]) -> Self {
        // Packing stays within 128 bits, which leaves the groups of four bytes interleaved.
        let order = Self::new([0, 4, 1, 5, 2, 6, 3, 7]);
        Self(avx2!({
            let (ab, cd) = (_mm256_packs_epi32(a.0, b.0), _mm256_packs_epi32(c.0, d.0));
            _mm256_permutevar8x32_epi32(_mm256_packs_epi16(ab, cd), order.0)
        }))
    }

    #[inline(always)]
    fn signs(self) -> u8 {
        avx2!(_mm256_movemask_ps(_mm256_castsi256_ps(self.0))) as u8
    }

    #[inline(always)]
    fn outlined<T>(work: impl FnOnce() -> T) -> T {
        avx2!(enabled(work))
    }

    #[inline(always)]
    fn prefetch<T>(address: *const T) {
        avx2!(_mm_prefetch::<_MM_HINT_T0>(address.cast()));
    }
}

/// Transposes the two 4 x 4 squares that lie side by side in four vectors.
#[inline(always)]
fn transpose_halves(a: __m256i, b: __m256i, c: __m256i, d: __m256i) -> [__m256i; 4] {
    avx2!({
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        [
            _mm256_unpacklo_epi64(ab_low, cd_low),
            _mm256_unpackhi_epi64(ab_low, cd_low),
            _mm256_unpacklo_epi64(ab_high, cd_high),
            _mm256_unpackhi_epi64(ab_high, cd_high),
        ]
    })
}

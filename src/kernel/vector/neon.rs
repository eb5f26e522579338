//! The AArch64 back end: a vector is a pair of NEON registers.

use super::{LANES, PIVOTS, Vector, parted_lanes};
use core::arch::aarch64::*;

/// Runs `work`: NEON is part of the target.
#[inline(always)]
pub(super) fn run<T, F: FnOnce() -> T>(work: F) -> Result<T, F> {
    Ok(work())
}

#[derive(Clone, Copy)]
pub(super) struct Native(int32x4_t, int32x4_t);

macro_rules! neon {
    ($body:expr) => {
        // SAFETY: the target has NEON, and every load is of bytes whose length was just checked.
        unsafe { $body }
    };
}

macro_rules! binary {
    ($($method:ident = $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            let (first, second) = neon!(($intrinsic(self.0, other.0), $intrinsic(self.1, other.1)));
            Self(bytemuck::cast(first), bytemuck::cast(second))
        }
    )*};
}

impl Native {
    /// Turns the index of a lane into the indices of its four bytes.
    #[inline(always)]
    fn byte_indices(self) -> [uint8x16_t; 2] {
        let bytes = self
            .mul(Self::splat(0x0404_0404))
            .add(Self::splat(0x0302_0100));
        bytemuck::cast([bytes.0, bytes.1])
    }
}

impl Vector for Native {
    binary! {
        add = vaddq_s32,
        sub = vsubq_s32,
        mul = vmulq_s32,
        and = vandq_s32,
        or = vorrq_s32,
        xor = veorq_s32,
        max = vmaxq_s32,
        gt = vcgtq_s32,
        eq = vceqq_s32,
    }

    #[inline(always)]
    fn splat(value: i32) -> Self {
        neon!(Self(vdupq_n_s32(value), vdupq_n_s32(value)))
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        let start = bytes.as_ptr();
        neon!({
            let halves = match bytes.len() {
                8 => vmovl_s8(vld1_s8(start.cast())),
                16 => vreinterpretq_s16_u8(vld1q_u8(start)),
                32 => {
                    let [first, second] = start.cast::<[int32x4_t; 2]>().read_unaligned();
                    return Self(first, second);
                }
                _ => vdupq_n_s16(0),
            };
            Self(vmovl_s16(vget_low_s16(halves)), vmovl_high_s16(halves))
        })
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8; 64]) -> (Self, Self) {
        let [a, b, c, d]: [int32x4_t; 4] = bytemuck::cast(*bytes);
        neon!((
            Self(vuzp2q_s32(a, b), vuzp2q_s32(c, d)),
            Self(vuzp1q_s32(a, b), vuzp1q_s32(c, d)),
        ))
    }

    #[inline(always)]
    fn to_array(self) -> [u32; LANES] {
        bytemuck::cast([self.0, self.1])
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        neon!(Self(
            vshrq_n_s32::<BITS>(self.0),
            vshrq_n_s32::<BITS>(self.1)
        ))
    }

    #[inline(always)]
    fn with_signs(self, signs: Self) -> Self {
        let negative = signs.shift_right::<31>();
        self.xor(negative).sub(negative)
    }

    #[inline(always)]
    fn look_up(self, table: &[u32; 16]) -> Self {
        let [first, second] = self.and(Self::splat(15)).byte_indices();
        let table: uint8x16x4_t = bytemuck::cast(*table);
        neon!(Self(
            bytemuck::cast(vqtbl4q_u8(table, first)),
            bytemuck::cast(vqtbl4q_u8(table, second)),
        ))
    }

    #[inline(always)]
    fn transpose([a, b, c, d, e, f, g, h]: [Self; LANES]) -> [Self; LANES] {
        let [a0, b0, c0, d0] = transpose_square(a.0, b.0, c.0, d.0);
        let [e0, f0, g0, h0] = transpose_square(a.1, b.1, c.1, d.1);
        let [a1, b1, c1, d1] = transpose_square(e.0, f.0, g.0, h.0);
        let [e1, f1, g1, h1] = transpose_square(e.1, f.1, g.1, h.1);
        [
            Self(a0, a1),
            Self(b0, b1),
            Self(c0, c1),
            Self(d0, d1),
            Self(e0, e1),
            Self(f0, f1),
            Self(g0, g1),
            Self(h0, h1),
        ]
    }

    #[inline(always)]
    fn sums([a, b, c, d]: [Self; PIVOTS]) -> Self {
        neon!({
            let ab = vpaddq_s32(vaddq_s32(a.0, a.1), vaddq_s32(b.0, b.1));
            let cd = vpaddq_s32(vaddq_s32(c.0, c.1), vaddq_s32(d.0, d.1));
            Self(vpaddq_s32(ab, cd), vpaddq_s32(ab, cd))
        })
    }

    #[inline(always)]
    fn part(self, marks: u8) -> Self {
        let table: uint8x16x2_t = bytemuck::cast([self.0, self.1]);
        let [first, second] = Self::load(parted_lanes(marks)).byte_indices();
        neon!(Self(
            bytemuck::cast(vqtbl2q_u8(table, first)),
            bytemuck::cast(vqtbl2q_u8(table, second)),
        ))
    }

    #[inline(always)]
    fn to_bytes([a, b, c, d]: [Self; 4]) -> Self {
        let even_bytes = |first, second| -> int32x4_t {
            bytemuck::cast(neon!(vuzp1q_u8(
                bytemuck::cast(first),
                bytemuck::cast(second)
            )))
        };
        Self(
            even_bytes(even_bytes(a.0, a.1), even_bytes(b.0, b.1)),
            even_bytes(even_bytes(c.0, c.1), even_bytes(d.0, d.1)),
        )
    }

    #[inline(always)]
    fn signs(self) -> u8 {
        let bits = self
            .shift_right::<31>()
            .and(Self::new([1, 2, 4, 8, 16, 32, 64, 128]));
        neon!(vaddvq_s32(vorrq_s32(bits.0, bits.1))) as u8
    }

    #[inline(never)]
    fn outlined<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn prefetch<T>(address: *const T) {
        // SAFETY: a prefetch never faults, and changes nothing that a program can see.
        unsafe {
            core::arch::asm!(
                "prfm pldl1keep, [{}]",
                in(reg) address,
                options(readonly, nostack, preserves_flags),
            );
        }
    }
}

#[inline(always)]
fn transpose_square(a: int32x4_t, b: int32x4_t, c: int32x4_t, d: int32x4_t) -> [int32x4_t; 4] {
    neon!({
        let (ac_low, ac_high) = (vzip1q_s32(a, c), vzip2q_s32(a, c));
        let (bd_low, bd_high) = (vzip1q_s32(b, d), vzip2q_s32(b, d));
        [
            vzip1q_s32(ac_low, bd_low),
            vzip2q_s32(ac_low, bd_low),
            vzip1q_s32(ac_high, bd_high),
            vzip2q_s32(ac_high, bd_high),
        ]
    })
}

//! The sums of gas. Their columns hold wrapping 64-bit integers, not doubles.

use fearless_simd::{Bytes, Simd, SimdBase, SimdMask};

use crate::run::{Doubles, Integers, Mask, Run, to_doubles, to_integers};

impl<S: Simd> Run<'_, S> {
    #[inline(always)]
    fn charge_index(&self) -> usize {
        self.constants[0] as u32 as usize
    }
}

#[inline(always)]
fn add_where<S: Simd>(mask: Mask<S>, sum: Doubles<S>, amount: Integers<S>) -> Doubles<S> {
    (sum.bitcast::<Integers<S>>() + (amount & mask.to_vector())).bitcast()
}

#[inline(always)]
pub(crate) fn charge<S: Simd>(run: Run<S>) {
    let [counts, price] = run.amounts[run.charge_index()];
    let counts = Integers::splat(run.simd, counts as i64);
    let price = Integers::splat(run.simd, price as i64);
    run.map_masked(
        #[inline(always)]
        |mask, [a, b]| [add_where(mask, a, counts), add_where(mask, b, price)],
    )
}

#[inline(always)]
pub(crate) fn charge_one<S: Simd>(run: Run<S>) {
    let amount = run.amounts[run.charge_index()][usize::from(run.constants[1] != 0.0)];
    let amount = Integers::splat(run.simd, amount as i64);
    run.map_masked(
        #[inline(always)]
        |mask, [sum]| [add_where(mask, sum, amount)],
    )
}

#[inline(always)]
pub(crate) fn charge_times<S: Simd>(run: Run<S>) {
    let [counts, price] = run.amounts[run.charge_index()];
    run.map_masked(
        #[inline(always)]
        |mask, [a, b, times]| {
            let times = to_integers(times);
            [add_where(mask, a, times * counts as i64), add_where(mask, b, times * price as i64)]
        },
    )
}

#[inline(always)]
pub(crate) fn charge_row<S: Simd>(run: Run<S>) {
    let (simd, rows) = (run.simd, &run.amounts[run.charge_index()..]);
    let Some(last) = rows.len().checked_sub(1) else { return };
    run.map_masked(
        #[inline(always)]
        |mask, [a, b, row]| {
            let row = to_integers(row);
            let counts = Integers::from_fn(
                simd,
                #[inline(always)]
                |lane| rows[(row[lane] as usize).min(last)][0] as i64,
            );
            let price = Integers::from_fn(
                simd,
                #[inline(always)]
                |lane| rows[(row[lane] as usize).min(last)][1] as i64,
            );
            [add_where(mask, a, counts), add_where(mask, b, price)]
        },
    )
}

#[inline(always)]
pub(crate) fn field<S: Simd>(run: Run<S>) {
    let (shift, bits) = (run.constants[0] as u32, run.constants[1] as u32);
    run.map(
        #[inline(always)]
        |[sum]| {
            let lowered = sum.bitcast::<fearless_simd::u64x8<S>>() >> shift;
            [to_doubles((lowered & (u64::MAX >> (u64::BITS - bits))).bitcast())]
        },
    )
}

#[inline(always)]
pub(crate) fn lacks_bits<S: Simd>(run: Run<S>) {
    let bits = run.constants[0].to_bits() as i64;
    run.guard(
        #[inline(always)]
        |[sum]| (sum.bitcast::<Integers<S>>() & bits).simd_eq(0),
    )
}

//! Kernels that take each lane by itself: tables, memory, packing, and what has no vector form.

use fearless_simd::{Simd, SimdBase};

use crate::arithmetic::{below, floor_to, two_to_the};
use crate::run::{At, Doubles, Integers, Run, fma, to_integers};
use crate::{Column, Columns, Extra, GROUP, Index, LANES, LIMB_BITS, MOST_LISTED_LIMBS, Mask, lanes_of};

impl<S: Simd> Run<'_, S> {
    #[inline(always)]
    fn input(&self, input: usize) -> &Column {
        &self.columns[usize::from(self.step.inputs[input])]
    }

    #[inline(always)]
    fn output(&mut self) -> &mut Column {
        &mut self.columns[usize::from(self.step.outputs[0])]
    }

    /// The columns that the addresses in a group's lanes stand for. In a lane that is not in use, it may be any.
    #[inline(always)]
    fn addressed(&self, at: At) -> Integers<S> {
        let [offset, scale, last, first] = self.constants;
        let index = fma(self.load(0, at), self.splat(scale), self.splat(offset));
        to_integers(index.max(first).min(last))
    }

    /// The lane that comes at this place in the list.
    #[inline(always)]
    fn listed(&self, place: usize) -> usize {
        self.input(0)[place].to_bits() as usize % LANES
    }
}

#[inline(always)]
pub(crate) fn look_up<S: Simd>(mut run: Run<S>) {
    let Some(Extra::Table(table)) = run.step.extra.as_deref() else { return };
    let Some(last) = table.len().checked_sub(1) else { return };
    for at in run.groups() {
        let indices = to_integers(run.load(0, at) + run.constants[0]);
        for lane in 0..GROUP {
            run.output()[at.0 + lane] = table[(indices[lane] as usize).min(last)];
        }
    }
}

#[inline(always)]
pub(crate) fn gather<S: Simd>(mut run: Run<S>) {
    for at in run.groups() {
        let columns = run.addressed(at);
        for lane in 0..GROUP {
            run.output()[at.0 + lane] = run.columns[usize::from(columns[lane] as Index)][at.0 + lane];
        }
    }
}

#[inline(always)]
pub(crate) fn scatter<S: Simd>(run: Run<S>) {
    let mut columns = [0; LANES];
    for at in run.groups() {
        run.addressed(at).store_slice(&mut columns[at.0..at.0 + GROUP]);
    }
    for lane in lanes_of(run.mask()) {
        run.columns[usize::from(columns[lane] as Index)][lane] = run.input(1)[lane];
    }
}

/// The list is padded with its first lane, so that `pack` and `unpack` can work on whole groups.
#[inline(always)]
pub(crate) fn list<S: Simd>(mut run: Run<S>) {
    let mask = run.mask();
    let list = run.output();
    let padding = (mask.count_ones() as usize).min(LANES - GROUP);
    list[padding..padding + GROUP].fill(f64::from_bits(mask.trailing_zeros().into()));
    for (entry, lane) in list.iter_mut().zip(lanes_of(mask)) {
        *entry = f64::from_bits(lane as u64);
    }
    run.set_result(mask.count_ones().into());
}

#[inline(always)]
pub(crate) fn pack<S: Simd>(mut run: Run<S>) {
    for At(first) in run.groups() {
        for place in first..first + GROUP {
            run.output()[place] = run.input(1)[run.listed(place)];
        }
    }
}

/// Backwards, so that the first lane gets its own value after those of the padding.
#[inline(always)]
pub(crate) fn unpack<S: Simd>(mut run: Run<S>) {
    for At(first) in run.groups().rev() {
        for place in (first..first + GROUP).rev() {
            let lane = run.listed(place);
            run.output()[lane] = run.input(1)[place];
        }
    }
}

#[inline(always)]
pub(crate) fn pack_mask<S: Simd>(mut run: Run<S>) {
    let mask = run.mask().to_le_bytes();
    let holds = |lane: usize| u64::from(mask[lane / GROUP] >> (lane % GROUP) & 1);
    run.set_result(0);
    for at in run.groups() {
        let places = at.0..run.lanes.min(at.0 + GROUP);
        run.set_result_at(at, places.fold(0, |bits, place| bits | holds(run.listed(place)) << (place % GROUP)));
    }
}

#[inline(always)]
pub(crate) fn unpack_mask<S: Simd>(mut run: Run<S>) {
    let mut halves = [0_u64; 2];
    for place in lanes_of(run.mask()).take_while(|&place| place < run.lanes) {
        let lane = run.listed(place);
        halves[lane / 64] |= 1 << (lane % 64);
    }
    run.set_result(Mask::from(halves[1]) << 64 | Mask::from(halves[0]));
}

/// A canonical limb scaled by a power of two is exact, and so are its parts.
///
/// The limbs are picked in a loop of their own, as a vector load stalls on single stores that have just been made.
#[inline(always)]
pub(crate) fn shifted_limb<S: Simd, const MAY_STRADDLE: bool>(mut run: Run<S>) {
    let Some(Extra::Limbs(limbs)) = run.step.extra.as_deref() else { return };
    let [lowest, limit, direction, first] = run.constants;
    let offset = run.splat(first * f64::from(LIMB_BITS));
    let mut picked = [[0.0; LANES]; 2];
    for at in run.groups() {
        let bits = to_integers(fma(run.load(0, at), run.splat(direction), offset));
        for lane in 0..GROUP {
            let place = bits[lane] as usize / LIMB_BITS as usize;
            for (above, picked) in picked.iter_mut().enumerate().take(1 + usize::from(MAY_STRADDLE)) {
                let column = limbs[(place + above) % MOST_LISTED_LIMBS];
                picked[at.0 + lane] = run.columns[usize::from(column)][at.0 + lane];
            }
        }
    }
    for at in run.groups() {
        let scale = two_to_the(to_integers(run.load(0, at) * -direction));
        let own = Doubles::from_slice(run.simd, &picked[0][at.0..at.0 + GROUP]);
        let mut bits = floor_to(own * scale, lowest);
        if MAY_STRADDLE {
            let above = Doubles::from_slice(run.simd, &picked[1][at.0..at.0 + GROUP]);
            bits += below(above * scale, lowest * (1_u64 << LIMB_BITS) as f64);
        }
        run.store(0, at, below(bits, limit));
    }
}

/// What a [`LaneFunction`](crate::LaneFunction) works on.
pub struct Lanes<'a> {
    pub mask: Mask,
    pub amounts: &'a [[u64; 2]],
    columns: &'a mut Columns,
    inputs: &'a [Index],
    outputs: &'a [Index],
}

impl Lanes<'_> {
    #[inline]
    pub fn input(&self, input: usize, lane: usize) -> f64 {
        self.columns[usize::from(self.inputs[input])][lane]
    }

    #[inline]
    pub fn inputs_from(&self, first: usize, lane: usize) -> impl Iterator<Item = f64> {
        (first..self.inputs.len()).map(move |input| self.input(input, lane))
    }

    /// Writes the outputs from `first` on, until they or the values end.
    #[inline]
    pub fn set_outputs(&mut self, first: usize, lane: usize, values: impl IntoIterator<Item = f64>) {
        for (&column, value) in self.outputs[first..].iter().zip(values) {
            self.columns[usize::from(column)][lane % LANES] = value;
        }
    }
}

#[inline(always)]
pub(crate) fn each_lane<S: Simd>(mut run: Run<S>) {
    let Some(Extra::EachLane { inputs, outputs, function }) = run.step.extra.as_deref() else { return };
    let passed = function(Lanes { mask: run.mask(), amounts: run.amounts, columns: run.columns, inputs, outputs });
    run.set_result(passed);
}

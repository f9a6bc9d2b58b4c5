//! One call of a kernel, and the loops over its lanes.

use fearless_simd::{Bytes, Level, Simd, SimdBase, SimdFloat, SimdMask, f64x8, i64x8, mask64x8};

use crate::{Amounts, Columns, GROUP, LANES, Masks, Step};

/// Eight lanes. With narrower registers each operation is several, which gives the processor independent work.
pub(crate) type Doubles<S> = f64x8<S>;
pub(crate) type Integers<S> = i64x8<S>;
pub(crate) type Mask<S> = mask64x8<S>;

/// Added to a number of at most 2^51, this rounds it to a whole one, whose two's complement ends the sum's bits.
pub(crate) const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The [`Function`](crate::Function) that runs a kernel at a vector width.
///
/// Most kernels are a few dozen instructions, so choosing the width on each call would double their time.
macro_rules! entry {
    (@ $kernel:path, $simd:expr $(, $features:literal)?) => {{
        $(#[target_feature(enable = $features)])?
        extern "C" fn function(
            columns: &mut $crate::Columns,
            amounts: &$crate::Amounts,
            masks: &mut $crate::Masks,
            step: &$crate::Step,
        ) {
            $kernel($crate::run::Run::new($simd, columns, amounts, masks, step))
        }
        function as $crate::Function
    }};
    ($level:expr, $kernel:path) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(_) => entry!(
                @ $kernel, fearless_simd::Avx512::assume_supported(),
                "adx,aes,avx512bitalg,avx512bw,avx512cd,avx512dq,avx512f,avx512ifma,avx512vbmi,avx512vbmi2,avx512vl,avx512vnni,avx512vpopcntdq,bmi1,bmi2,cmpxchg16b,fma,fxsr,gfni,lzcnt,movbe,pclmulqdq,popcnt,rdrand,rdseed,sha,vaes,vpclmulqdq,xsave,xsavec,xsaveopt,xsaves"
            ),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(_) => entry!(
                @ $kernel, fearless_simd::Avx2::assume_supported(),
                "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave"
            ),
            _ => entry!(@ $kernel, $crate::run::baseline()),
        }
    };
}
pub(crate) use entry;

/// The 128-bit vectors that every processor of this architecture has.
#[inline(always)]
pub(crate) fn baseline() -> impl Simd {
    let level = Level::baseline();
    let simd = cfg_select! {
        target_arch = "x86_64" => { level.as_sse2() }
        target_arch = "aarch64" => { level.as_neon() }
        _ => { Some(fearless_simd::Fallback::new()) }
    };
    simd.expect("the baseline has these vectors")
}

pub(crate) struct Run<'a, S> {
    pub simd: S,
    pub columns: &'a mut Columns,
    pub masks: &'a mut Masks,
    pub amounts: &'a [[u64; 2]],
    pub step: &'a Step,
    pub constants: [f64; 4],
    pub lanes: usize,
}

/// The first lane of a group.
#[derive(Clone, Copy)]
pub(crate) struct At(pub usize);

impl<'a, S: Simd> Run<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, columns: &'a mut Columns, amounts: &'a Amounts, masks: &'a mut Masks, step: &'a Step) -> Self {
        let lanes = masks[usize::from(step.lanes)][0].into();
        Self { simd, columns, masks, amounts: amounts.0, step, constants: step.constants, lanes }
    }

    #[inline(always)]
    pub fn mask(&self) -> crate::Mask {
        crate::Mask::from_le_bytes(self.masks[usize::from(self.step.mask)])
    }

    /// A group's part of the mask.
    #[inline(always)]
    pub fn bits_at(&self, At(first): At) -> u64 {
        self.masks[usize::from(self.step.mask)][first / GROUP].into()
    }

    #[inline(always)]
    pub fn set_result(&mut self, result: crate::Mask) {
        self.masks[usize::from(self.step.result)] = result.to_le_bytes();
    }

    #[inline(always)]
    pub fn set_result_at(&mut self, At(first): At, bits: u64) {
        self.masks[usize::from(self.step.result)][first / GROUP] = bits as u8;
    }

    #[inline(always)]
    pub fn groups(&self) -> impl DoubleEndedIterator<Item = At> + Clone + use<S> {
        // There is at least one, which spares a test.
        (0..self.lanes.wrapping_sub(1) % LANES / GROUP + 1).map(|group| At(group * GROUP))
    }

    #[inline(always)]
    pub fn splat(&self, value: f64) -> Doubles<S> {
        Doubles::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn load(&self, input: usize, At(first): At) -> Doubles<S> {
        Doubles::from_slice(self.simd, &self.columns[usize::from(self.step.inputs[input])][first..first + GROUP])
    }

    #[inline(always)]
    pub fn store(&mut self, output: usize, At(first): At, value: Doubles<S>) {
        value.store_slice(&mut self.columns[usize::from(self.step.outputs[output])][first..first + GROUP]);
    }

    #[inline(always)]
    pub fn mask_at(&self, at: At) -> Mask<S> {
        Mask::from_bitmask(self.simd, self.bits_at(at))
    }

    #[inline(always)]
    fn load_all<const N: usize>(&self, at: At) -> [Doubles<S>; N] {
        let mut values = [self.splat(0.0); N];
        for (input, value) in values.iter_mut().enumerate() {
            *value = self.load(input, at);
        }
        values
    }

    /// Gives each group's inputs and its part of the mask to `function`, and stores what that returns.
    #[inline(always)]
    pub fn map_masked<const I: usize, const O: usize>(
        mut self,
        function: impl Fn(Mask<S>, [Doubles<S>; I]) -> [Doubles<S>; O],
    ) {
        for at in self.groups() {
            let values = function(self.mask_at(at), self.load_all(at));
            for (output, &value) in values.iter().enumerate() {
                self.store(output, at, value);
            }
        }
    }

    #[inline(always)]
    pub fn map<const I: usize, const O: usize>(self, function: impl Fn([Doubles<S>; I]) -> [Doubles<S>; O]) {
        self.map_masked(
            #[inline(always)]
            |_, inputs| function(inputs),
        )
    }

    /// Gives the lanes in which `function` holds.
    #[inline(always)]
    pub fn test<const I: usize>(mut self, function: impl Fn([Doubles<S>; I]) -> Mask<S>) {
        // It is stored whole, as a load of the whole mask would stall on stores of its bytes.
        let mut halves = [0; 2];
        let mut groups = self.groups();
        for half in &mut halves {
            for at in groups.by_ref().take(u64::BITS as usize / GROUP) {
                *half |= function(self.load_all(at)).to_bitmask() << (at.0 % u64::BITS as usize);
            }
        }
        self.set_result(crate::Mask::from(halves[1]) << u64::BITS | crate::Mask::from(halves[0]));
    }

    /// Gives the lanes of the mask in which `function` holds.
    ///
    /// Nearly always that is all of them, so the result is a copy that nothing needs to wait for.
    #[inline(always)]
    pub fn guard<const I: usize>(mut self, function: impl Fn([Doubles<S>; I]) -> Mask<S>) {
        self.set_result(self.mask());
        for at in self.groups() {
            self.drop_unless(at, function(self.load_all(at)));
        }
    }

    /// Takes the lanes of a group that do not pass out of the result.
    #[inline(always)]
    pub fn drop_unless(&mut self, at: At, passes: Mask<S>) {
        if self.bits_at(at) & !passes.to_bitmask() != 0 {
            std::hint::cold_path();
            self.set_result_at(at, self.bits_at(at) & passes.to_bitmask());
        }
    }
}

/// `a * b + c`, rounded once.
#[inline(always)]
pub(crate) fn fma<S: Simd>(a: Doubles<S>, b: Doubles<S>, c: Doubles<S>) -> Doubles<S> {
    if has_fma(a.simd.level()) {
        a.mul_add_precise(b, c)
    } else {
        Doubles::from_slice(a.simd, &fma_by_lane(*a, *b, *c))
    }
}

#[inline(always)]
fn has_fma(level: Level) -> bool {
    crate::is_fast_at(level) || cfg!(target_arch = "aarch64")
}

/// Such a processor runs scalar code, so this is kept small and not fast.
#[inline(never)]
fn fma_by_lane(a: [f64; GROUP], b: [f64; GROUP], c: [f64; GROUP]) -> [f64; GROUP] {
    std::array::from_fn(|lane| a[lane].mul_add(b[lane], c[lane]))
}

/// The value in the mask's lanes, and zero in the others.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: Mask<S>, value: Doubles<S>) -> Doubles<S> {
    (value.bitcast::<Integers<S>>() & mask.to_vector()).bitcast()
}

/// Whole numbers of at most 2^51, as integers.
#[inline(always)]
pub(crate) fn to_integers<S: Simd>(value: Doubles<S>) -> Integers<S> {
    (value + ROUNDER).bitcast::<Integers<S>>() - ROUNDER.to_bits() as i64
}

/// The reverse of [`to_integers`].
#[inline(always)]
pub(crate) fn to_doubles<S: Simd>(value: Integers<S>) -> Doubles<S> {
    (value + ROUNDER.to_bits() as i64).bitcast::<Doubles<S>>() - ROUNDER
}

/// One over a power of two.
#[inline(always)]
pub(crate) fn inverse(power: f64) -> f64 {
    f64::from_bits(2 * 1_f64.to_bits() - power.to_bits())
}

//! The entries of an array that one vector covers.

use fearless_simd::{Simd, SimdBase};

use crate::RIVAL;
use crate::trading::{Doubles, Mask, only};

#[derive(Clone, Copy)]
pub(crate) struct Window<S> {
    pub simd: S,
    /// A multiple of the vector's length.
    pub first: usize,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub fn new(simd: S, first: usize) -> Self {
        Self { simd, first }
    }

    /// The rival's pools in the same lanes.
    #[inline(always)]
    pub fn rival(self) -> Self {
        Self::new(self.simd, self.first + RIVAL)
    }

    /// The entries of an array of `N`. It wraps around, so a rival's window finds its lanes' prices.
    #[inline(always)]
    fn entries<const N: usize>(self) -> std::ops::Range<usize> {
        let first = self.first % N / S::f64s::LEN * S::f64s::LEN;
        first..first + S::f64s::LEN
    }

    #[inline(always)]
    pub fn splat(self, value: f64) -> Doubles<S> {
        S::f64s::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn load<const N: usize>(self, array: &[f64; N]) -> Doubles<S> {
        S::f64s::from_slice(self.simd, &array[self.entries::<N>()])
    }

    #[inline(always)]
    pub fn store<const N: usize>(self, array: &mut [f64; N], value: Doubles<S>) {
        value.store_slice(&mut array[self.entries::<N>()]);
    }

    /// All changes of state are sums. A masked replacement would become a masked store, which some processors crawl on.
    #[inline(always)]
    pub fn add<const N: usize>(self, array: &mut [f64; N], mask: Mask<S>, value: Doubles<S>) {
        self.store(array, self.load(array) + only::<S>(mask, value));
    }
}

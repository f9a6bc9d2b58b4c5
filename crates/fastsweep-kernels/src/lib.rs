//! Exact integer arithmetic on columns of doubles.
//!
//! A [`Column`] holds one double for each of up to [`LANES`] simulations, and a [`Mask`] holds one truth value for each.
//! A [`Kernel`] is a short loop over some columns. Each is written once, and is compiled for every vector width.
//!
//! The doubles are whole numbers. A long integer is a sum of *limbs*, of which limb `i` is a multiple of 2^(32 i) and
//! at most 2^51 times that. A *pair* is a number of two limbs. The caller keeps track of bounds, so that the plain sums
//! and products here are exact. Lanes that are not in use hold anything, and no kernel minds that.

mod arithmetic;
mod division;
mod lanes;
mod meter;
mod rows;
mod run;

use std::sync::Arc;

pub use division::{Divisor, MOST_DENOMINATOR, MOST_QUOTIENT, MOST_SCALED_LIMB, MulDiv};
use fearless_simd::Level;
pub use lanes::Lanes;
pub use rows::{BLOCK, MOST_ROWS, Rows};
use run::entry;

pub const LANES: usize = 128;

/// Kernels work on lanes in groups of this many.
pub const GROUP: usize = 8;

pub const LIMB_BITS: u32 = 32;

/// One group longer than its lanes, so that the first lanes of different columns do not share a few sets of the cache.
pub type Column = [f64; LANES + GROUP];

/// A bit for each lane.
pub type Mask = u128;

/// A column's or a mask's place in a [`Frame`]. Every index is inside it, which spares the kernels their bounds checks.
pub type Index = u16;

pub type Columns = [Column; 1 << Index::BITS];
/// In little-endian order, so that each group has a byte. A number of lanes is kept as a mask too.
pub type Masks = [[u8; size_of::<Mask>()]; 1 << Index::BITS];

/// The columns and masks of one piece of code. Only those in use take up memory.
pub struct Frame {
    columns: Vec<f64>,
    masks: Vec<u8>,
}

impl Default for Frame {
    fn default() -> Self {
        let doubles = (size_of::<Columns>() + size_of::<Column>()) / size_of::<f64>();
        Self { columns: vec![0.0; doubles], masks: vec![0; size_of::<Masks>()] }
    }
}

impl Frame {
    #[inline]
    pub fn parts(&mut self) -> (&mut Columns, &mut Masks) {
        let start = self.columns.as_ptr().align_offset(64);
        let columns = self.columns[start..].as_chunks_mut().0.first_chunk_mut();
        columns.zip(self.masks.as_chunks_mut().0.first_chunk_mut()).expect("there is room to align the columns")
    }

    #[inline]
    pub fn columns(&mut self) -> &mut Columns {
        self.parts().0
    }

    #[inline]
    pub fn mask(&mut self, index: Index) -> Mask {
        Mask::from_le_bytes(self.parts().1[usize::from(index)])
    }

    #[inline]
    pub fn set_mask(&mut self, index: Index, mask: Mask) {
        self.parts().1[usize::from(index)] = mask.to_le_bytes();
    }
}

/// What each charge of gas adds to the two sums.
pub struct Amounts<'a>(pub &'a [[u64; 2]]);

/// Works out each lane's outputs from its inputs, and returns the lanes that go on.
pub type LaneFunction = dyn Fn(Lanes) -> Mask + Send + Sync;

/// What a kernel needs beyond a few columns and constants.
pub enum Extra {
    Table(Arc<[f64]>),
    Limbs([Index; MOST_LISTED_LIMBS]),
    EachLane { inputs: Vec<Index>, outputs: Vec<Index>, function: Arc<LaneFunction> },
}

pub const MOST_LISTED_LIMBS: usize = 32;

/// The operands of one call of a kernel. It fills one cache line.
#[repr(align(64))]
pub struct Step {
    pub inputs: [Index; 6],
    pub outputs: [Index; 3],
    /// The masks with the number of lanes, with the lanes to work on, and for the result.
    pub lanes: Index,
    pub mask: Index,
    pub result: Index,
    pub constants: [f64; 4],
    pub extra: Option<Box<Extra>>,
}

/// It is unsafe only on a processor that lacks its level, and a [`Level`] is proof that this one has it.
pub type Function = unsafe extern "C" fn(&mut Columns, &Amounts, &mut Masks, &Step);

/// `a`, `b` and so on are the inputs, and `c0`, `c1` and so on the constants. A *test* gives a mask. A *guard* gives
/// the lanes of its mask that pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Copy,
    Add,
    Sub,
    Mul,
    /// `a * b + c`
    MulAdd,
    Max,
    /// `a` in the lanes of the mask, and `b` in the others.
    Select,
    /// These do the work of two plain kernels at once.
    CopyTwo,
    AddTwo,
    SubTwo,
    MulTwo,
    SelectTwo,
    /// Cuts `a` at the power of two `c0`. Gives the part below, which is not negative, and `b` plus the part above.
    Split,
    /// Cuts `a * b` near the power of two `c0`. Gives `c` plus the part below, and `d` plus the part above.
    SplitProduct,
    /// The limb at the power of two `c0` of `(a + b) * c1`, for two canonical limbs in a row and a power of two.
    Funnel,
    /// The bits from `c0` to below `c1` of a number that is shifted right by `a * c2`. Its canonical limbs are the
    /// listed columns, and the limb that an amount of zero would take is the one at `c3`. Unless they `may_straddle`,
    /// the bits all come from one limb.
    ShiftedLimb {
        may_straddle: bool,
    },
    /// `(a + b) + c`
    AddThree,
    /// `a * b`, rounded down.
    FloorMul,
    /// `a * c0`, rounded towards zero.
    TruncMul,
    /// `a / b` as doubles divide.
    Quotient,
    /// `a / b`, rounded to a multiple of the power of two `c0`.
    RoundedQuotient,
    /// What to take from a quotient with the remainder `a`, so that `b / c` is rounded towards zero.
    Overshoot,
    /// `a / b` rounded towards zero, for `a` below 2^52.
    Divide,
    /// `a / c0` rounded towards zero, for `a` up to 2^50. `c1` is `1 / c0`.
    DivideByConstant,
    /// The pair `a` times `c0` over `c1`, rounded towards zero.
    Scale {
        signed: bool,
    },
    /// `a * b / c` rounded towards zero, for three pairs. Gives a pair.
    MulDiv(MulDiv),
    FloorRoot,
    RoundedRoot,
    /// 2 to the power of `a * c0`.
    PowerOfTwo,
    BitLength,
    CountOnes,
    /// On limbs at the power of two `c0`.
    And,
    Or,
    Xor,
    /// Tests. A pair takes two inputs, its lower limb first.
    Less,
    LessPairs,
    Equal,
    EqualPairs,
    /// Guards that `a` is from `c0` to `c1`.
    Within,
    /// Guards that the pair `a` is from the pair `c0` to the pair `c2`.
    PairWithin,
    /// The entry `a + c0` of the table.
    Lookup,
    /// Reads the column at `c0 + a * c1`, which is from `c3` to `c2`.
    Gather,
    /// In the lanes of the mask, writes `b` to the column that `Gather` would read.
    Scatter,
    /// Lists the lanes of the mask for `Pack` and `Unpack`, and gives their number.
    ListLanes,
    /// Moves the lanes of `b` that `a` lists to the front.
    Pack,
    /// Puts them back, and leaves the output's other lanes alone.
    Unpack,
    /// Like `Pack` and `Unpack`, for a mask.
    PackMask,
    UnpackMask,
    /// Runs a [`LaneFunction`] as a guard.
    EachLane,
    /// In the lanes of the mask, adds the two amounts of the charge `c0` to the sums `a` and `b`.
    Charge,
    /// Like `Charge`, for only the amount `c1` and its sum `a`.
    ChargeOne,
    /// Like `Charge`, `c` times.
    ChargeTimes,
    /// Like `Charge`, for the charge `c0 + c`.
    ChargeRow,
    /// The `c1` bits of the sum `a` that start at bit `c0`.
    Field,
    /// Guards that the sum `a` has none of the bits that `c0` has.
    LacksBits,
}

impl Kernel {
    pub fn function(self, level: Level) -> Function {
        match self {
            Self::Copy => entry!(level, arithmetic::copy),
            Self::Add => entry!(level, arithmetic::add),
            Self::Sub => entry!(level, arithmetic::sub),
            Self::Mul => entry!(level, arithmetic::mul),
            Self::Quotient => entry!(level, arithmetic::quotient),
            Self::CopyTwo => entry!(level, arithmetic::copy_two),
            Self::AddTwo => entry!(level, arithmetic::add_two),
            Self::SubTwo => entry!(level, arithmetic::sub_two),
            Self::MulTwo => entry!(level, arithmetic::mul_two),
            Self::MulAdd => entry!(level, arithmetic::mul_add),
            Self::Max => entry!(level, arithmetic::max),
            Self::Select => entry!(level, arithmetic::select),
            Self::AddThree => entry!(level, arithmetic::add_three),
            Self::ShiftedLimb { may_straddle: false } => entry!(level, lanes::shifted_limb::<_, false>),
            Self::ShiftedLimb { may_straddle: true } => entry!(level, lanes::shifted_limb::<_, true>),
            Self::SelectTwo => entry!(level, arithmetic::select_two),
            Self::Split => entry!(level, arithmetic::split),
            Self::SplitProduct => entry!(level, arithmetic::split_product),
            Self::Funnel => entry!(level, arithmetic::funnel),
            Self::FloorMul => entry!(level, arithmetic::floor_mul),
            Self::TruncMul => entry!(level, arithmetic::trunc_mul),
            Self::FloorRoot => entry!(level, arithmetic::floor_root),
            Self::RoundedRoot => entry!(level, arithmetic::rounded_root),
            Self::PowerOfTwo => entry!(level, arithmetic::power_of_two),
            Self::BitLength => entry!(level, arithmetic::bit_length),
            Self::CountOnes => entry!(level, arithmetic::count_ones),
            Self::And => entry!(level, arithmetic::and),
            Self::Or => entry!(level, arithmetic::or),
            Self::Xor => entry!(level, arithmetic::xor),
            Self::Less => entry!(level, arithmetic::less),
            Self::LessPairs => entry!(level, arithmetic::less_pairs),
            Self::Equal => entry!(level, arithmetic::equal),
            Self::EqualPairs => entry!(level, arithmetic::equal_pairs),
            Self::Within => entry!(level, arithmetic::within),
            Self::PairWithin => entry!(level, arithmetic::pair_within),
            Self::RoundedQuotient => entry!(level, division::rounded_quotient),
            Self::Overshoot => entry!(level, division::overshoot),
            Self::Divide => entry!(level, division::divide),
            Self::DivideByConstant => entry!(level, division::divide_by_constant),
            Self::Scale { signed: false } => entry!(level, division::scale::<_, false>),
            Self::Scale { signed: true } => entry!(level, division::scale::<_, true>),
            Self::MulDiv(shape) => shape.function(level),
            Self::Lookup => entry!(level, lanes::look_up),
            Self::Gather => entry!(level, lanes::gather),
            Self::Scatter => entry!(level, lanes::scatter),
            Self::ListLanes => entry!(level, lanes::list),
            Self::Pack => entry!(level, lanes::pack),
            Self::Unpack => entry!(level, lanes::unpack),
            Self::PackMask => entry!(level, lanes::pack_mask),
            Self::UnpackMask => entry!(level, lanes::unpack_mask),
            Self::EachLane => entry!(level, lanes::each_lane),
            Self::Charge => entry!(level, meter::charge),
            Self::ChargeOne => entry!(level, meter::charge_one),
            Self::ChargeTimes => entry!(level, meter::charge_times),
            Self::ChargeRow => entry!(level, meter::charge_row),
            Self::Field => entry!(level, meter::field),
            Self::LacksBits => entry!(level, meter::lacks_bits),
        }
    }
}

/// Whether the kernels beat scalar code at this level: its vectors hold four doubles or more, and it fuses products.
#[inline(always)]
pub fn is_fast_at(level: Level) -> bool {
    cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => { level.as_avx2().is_some() }
        _ => { let _ = level; false }
    }
}

/// The lanes of a mask, lowest first.
#[inline(always)]
pub fn lanes_of(mask: Mask) -> impl Iterator<Item = usize> {
    set_bits(mask as u64).chain(set_bits((mask >> u64::BITS) as u64).map(|bit| bit + u64::BITS as usize))
}

#[inline(always)]
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

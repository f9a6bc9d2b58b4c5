//! 64-bit limbs as Cranelift instructions: loads, jumps, single operations, comparisons and selects.
//!
//! Cranelift's optimizer is off, to compile fast, so known limbs are folded here.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I64, I128};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::FunctionBuilder;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limb {
    Known(u64),
    Computed(Value),
}

use Limb::{Computed, Known};

pub(super) const LIMB_BITS: u32 = 64;
pub(super) const WORD_LIMBS: usize = 4;

pub(super) const ZERO: Limb = Known(0);
pub(super) const ONES: Limb = Known(u64::MAX);

pub(super) type Limbs = SmallVec<[Limb; 4]>;

#[derive(Clone, Copy)]
pub(super) enum Bitwise {
    And,
    Or,
    Xor,
}

/// A condition: true when `value` is not zero, or if `negated` when it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub value: Value,
    pub negated: bool,
    /// Whether it compares pairs of limbs, which Cranelift does anew for each use.
    pub is_wide: bool,
}

impl std::ops::Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

/// A pointer and an offset from it.
pub(super) type Address = (Value, i32);

pub(super) struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
}

impl Emitter<'_> {
    fn arguments(&mut self, limbs: &[Limb]) -> Vec<BlockArg> {
        limbs.iter().map(|&limb| self.value(limb).into()).collect()
    }

    /// Goes to `[yes, no]`. The first gets these arguments.
    pub fn branch(&mut self, test: Test, [yes, no]: [Block; 2], args: &[Limb]) {
        let args = self.arguments(args);
        match test.negated {
            false => self.builder.ins().brif(test.value, yes, &args, no, &[]),
            true => self.builder.ins().brif(test.value, no, &[], yes, &args),
        };
    }

    pub fn jump(&mut self, target: Block, args: &[Limb]) {
        let args = self.arguments(args);
        self.builder.ins().jump(target, &args);
    }

    /// Goes on in a block to which every jump has been emitted.
    pub fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    pub fn parameters(&mut self, block: Block, count: usize) -> Limbs {
        (0..count).map(|_| Computed(self.builder.append_block_param(block, I64))).collect()
    }

    pub fn value(&mut self, limb: Limb) -> Value {
        match limb {
            Known(known) => self.builder.ins().iconst(I64, known as i64),
            Computed(value) => value,
        }
    }

    /// Emits an instruction on two limbs.
    pub fn binary(&mut self, a: Limb, b: Limb, emit: impl FnOnce(&mut FunctionBuilder, Value, Value) -> Value) -> Limb {
        let (a, b) = (self.value(a), self.value(b));
        Computed(emit(&mut self.builder, a, b))
    }

    pub fn load(&mut self, (pointer, offset): Address, count: usize) -> Limbs {
        let flags = MemFlagsData::new().with_notrap();
        (0..count as i32)
            .map(|limb| Computed(self.builder.ins().load(I64, flags, pointer, offset + 8 * limb)))
            .collect()
    }

    /// A number of one, two, four or eight bytes, as a limb.
    pub fn load_short(&mut self, (pointer, offset): Address, bytes: usize, signed: bool) -> Limb {
        let (at, flags) = (self.builder.ins(), MemFlagsData::new().with_notrap());
        Computed(match (bytes, signed) {
            (1, false) => at.uload8(I64, flags, pointer, offset),
            (1, true) => at.sload8(I64, flags, pointer, offset),
            (2, false) => at.uload16(I64, flags, pointer, offset),
            (2, true) => at.sload16(I64, flags, pointer, offset),
            (4, false) => at.uload32(flags, pointer, offset),
            (4, true) => at.sload32(flags, pointer, offset),
            _ => at.load(I64, flags, pointer, offset),
        })
    }

    pub fn store(&mut self, (pointer, offset): Address, limbs: &[Limb]) {
        for (index, &limb) in (0..).zip(limbs) {
            let value = self.value(limb);
            self.builder.ins().store(MemFlagsData::new().with_notrap(), value, pointer, offset + 8 * index);
        }
    }

    pub fn add(&mut self, a: Limb, b: Limb) -> Limb {
        match (a, b) {
            (Known(a), Known(b)) => Known(a.wrapping_add(b)),
            (ZERO, other) | (other, ZERO) => other,
            _ => self.binary(a, b, |at, a, b| at.ins().iadd(a, b)),
        }
    }

    pub fn sub(&mut self, a: Limb, b: Limb) -> Limb {
        match (a, b) {
            (_, Known(b)) => self.add(a, Known(b.wrapping_neg())),
            _ => self.binary(a, b, |at, a, b| at.ins().isub(a, b)),
        }
    }

    pub fn mul(&mut self, a: Limb, b: Limb) -> Limb {
        match (a, b) {
            (Known(a), Known(b)) => Known(a.wrapping_mul(b)),
            (ZERO, _) | (_, ZERO) => ZERO,
            (Known(power), other) | (other, Known(power)) if power.is_power_of_two() => self.shl(other, power.ilog2()),
            _ => self.binary(a, b, |at, a, b| at.ins().imul(a, b)),
        }
    }

    pub fn bitwise(&mut self, op: Bitwise, a: Limb, b: Limb) -> Limb {
        match (op, a, b) {
            (Bitwise::And, Known(a), Known(b)) => Known(a & b),
            (Bitwise::Or, Known(a), Known(b)) => Known(a | b),
            (Bitwise::Xor, Known(a), Known(b)) => Known(a ^ b),
            (Bitwise::And, ZERO, _) | (Bitwise::And, _, ZERO) => ZERO,
            (Bitwise::And, ONES, other) | (Bitwise::And, other, ONES) | (_, ZERO, other) | (_, other, ZERO) => other,
            (Bitwise::And, ..) => self.binary(a, b, |at, a, b| at.ins().band(a, b)),
            (Bitwise::Or, ..) => self.binary(a, b, |at, a, b| at.ins().bor(a, b)),
            (Bitwise::Xor, ..) if a == b => ZERO,
            (Bitwise::Xor, ..) => self.binary(a, b, |at, a, b| at.ins().bxor(a, b)),
        }
    }

    pub fn and(&mut self, a: Limb, b: Limb) -> Limb {
        self.bitwise(Bitwise::And, a, b)
    }

    pub fn or(&mut self, a: Limb, b: Limb) -> Limb {
        self.bitwise(Bitwise::Or, a, b)
    }

    pub fn xor(&mut self, a: Limb, b: Limb) -> Limb {
        self.bitwise(Bitwise::Xor, a, b)
    }

    /// Zero if all the limbs are.
    pub fn any(&mut self, limbs: &[Limb]) -> Limb {
        limbs.iter().fold(ZERO, |all, &limb| self.or(all, limb))
    }

    /// Like the other shifts of one limb, by fewer than 64 bits.
    pub fn shl(&mut self, limb: Limb, bits: u32) -> Limb {
        match limb {
            Known(known) => Known(known << bits),
            _ if bits == 0 => limb,
            _ => self.binary(limb, Known(bits.into()), |at, a, b| at.ins().ishl(a, b)),
        }
    }

    pub fn shr(&mut self, limb: Limb, bits: u32, signed: bool) -> Limb {
        match limb {
            Known(known) => Known(if signed { (known as i64 >> bits) as u64 } else { known >> bits }),
            _ if bits == 0 => limb,
            _ => self.binary(
                limb,
                Known(bits.into()),
                |at, a, b| if signed { at.ins().sshr(a, b) } else { at.ins().ushr(a, b) },
            ),
        }
    }

    /// All ones if the limb's top bit is set, else zero.
    pub fn sign(&mut self, limb: Limb) -> Limb {
        self.shr(limb, 63, true)
    }

    pub fn select(&mut self, test: Test, yes: Limb, no: Limb) -> Limb {
        self.select_all(test, &[yes], &[no])[0]
    }

    pub fn select_all(&mut self, test: Test, yes: &[Limb], no: &[Limb]) -> Limbs {
        let (yes, no) = if test.negated { (no, yes) } else { (yes, no) };
        let differing: SmallVec<[usize; 8]> = (0..yes.len()).filter(|&index| yes[index] != no[index]).collect();
        let mut condition = test.value;
        if test.is_wide && differing.len() > 2 {
            let bit = self.builder.ins().uextend(I64, condition);
            condition = self.builder.ins().ineg(bit);
        }
        // Each select repeats its comparison, so they go in pairs.
        let mut chosen = Limbs::from(yes);
        for places in differing.chunks(2) {
            let [yes, no] = [yes, no].map(|limbs| self.joined(&places.iter().map(|&at| limbs[at]).collect::<Limbs>()));
            let value = self.builder.ins().select(condition, yes, no);
            let limbs = if places.len() == 2 { self.split(value) } else { [Computed(value); 2] };
            places.iter().zip(limbs).for_each(|(&place, limb)| chosen[place] = limb);
        }
        chosen
    }

    pub fn is_nonzero(&mut self, limb: Limb) -> Test {
        self.compare(IntCC::NotEqual, &[limb], &[ZERO])
    }

    /// One or zero.
    pub fn bit(&mut self, test: Test) -> Limb {
        let bit = Computed(self.builder.ins().uextend(I64, test.value));
        self.xor(bit, Known(test.negated.into()))
    }

    /// One or two limbs as one value.
    pub fn joined(&mut self, limbs: &[Limb]) -> Value {
        let low = self.value(limbs[0]);
        match limbs.get(1) {
            None => low,
            Some(&ZERO) => self.builder.ins().uextend(I128, low),
            Some(&high) => {
                let high = self.value(high);
                self.builder.ins().iconcat(low, high)
            }
        }
    }

    pub fn split(&mut self, pair: Value) -> [Limb; 2] {
        <[Value; 2]>::from(self.builder.ins().isplit(pair)).map(Computed)
    }

    /// Compares runs of one or two limbs.
    pub fn compare(&mut self, order: IntCC, a: &[Limb], b: &[Limb]) -> Test {
        let is_wide = a.len() > 1;
        let (a, b) = (self.joined(a), self.joined(b));
        Test { value: self.builder.ins().icmp(order, a, b), negated: false, is_wide }
    }

    /// Compares runs of any one length.
    pub fn less(&mut self, a: &[Limb], b: &[Limb], signed: bool) -> Test {
        let order = if signed { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan };
        if a.len() > 1 && b[0] == ZERO {
            return self.less(&a[1..], &b[1..], signed);
        }
        if a.len() <= 2 {
            return self.compare(order, a, b);
        }
        let (low, high) = (self.less(&a[..2], &b[..2], false), self.less(&a[2..], &b[2..], signed));
        let tied = self.equal(&a[2..], &b[2..]);
        let decided_low = self.builder.ins().band(tied.value, low.value);
        Test { value: self.builder.ins().bor(high.value, decided_low), negated: false, is_wide: false }
    }

    pub fn equal(&mut self, a: &[Limb], b: &[Limb]) -> Test {
        if a.len() == 1 {
            return self.compare(IntCC::Equal, a, b);
        }
        let differences: Limbs = a.iter().zip(b).map(|(&a, &b)| self.xor(a, b)).collect();
        let difference = self.any(&differences);
        self.compare(IntCC::Equal, &[difference], &[ZERO])
    }
}

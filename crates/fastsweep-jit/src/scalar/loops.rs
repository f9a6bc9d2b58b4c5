//! Loops.
//!
//! Each term of a series is the one before, multiplied and divided. That is done on magnitudes, so a signed term goes
//! round as its magnitude and sign too. The next round then need not wait for it to be negated twice.

use super::Lowering;
use super::limbs::Limbs;
use super::numbers::{InLimbs, Origin};
use crate::ssa::{Label, Op, RegionId, Value};

impl Lowering<'_> {
    pub(super) fn repeat(&mut self, body: RegionId, label: Label, initial: &[Value]) {
        let fractions = self.fractions_of_loop(body);
        let terms = self.terms_of(body, label);
        self.terms.insert(label, terms.clone());
        let head = self.open_label(label);
        for position in terms {
            let param = self.ssa[label][position];
            let limbs = self.emit.parameters(head, 2);
            let magnitude = self.new_number(&limbs[..1], self.ssa.range(param).magnitude());
            self.set_origin(self.values[&param], Origin::Signed(magnitude, limbs[1]));
        }
        self.jump(label, initial);
        self.emit.builder.switch_to_block(head);
        self.open_loops += 1;
        self.statements(body, fractions);
        self.open_loops -= 1;
        self.end(body);
        self.emit.builder.seal_block(head);
        // Paths leave a loop only by jumps, so nothing gets here.
        let unreachable = self.emit.builder.create_block();
        self.emit.enter(unreachable);
    }

    /// The positions of the loop's values that are signed limbs, and that each round gets from a division.
    fn terms_of(&self, body: RegionId, label: Label) -> Vec<usize> {
        let ssa = self.ssa;
        let next = if ssa[body].end.jumps_to(label) { ssa[body].end.args() } else { &[] };
        let is_term = |&position: &usize| {
            let range = ssa.range(ssa[label][position]);
            let is_quotient = matches!(ssa[ssa.original(next[position])].op, Op::Div | Op::MulDiv);
            is_quotient && range.is_signed() && range.limb_count() == 1
        };
        (0..next.len()).filter(is_term).collect()
    }

    /// What a jump gives a label beyond its arguments.
    pub(super) fn carried_magnitudes(&mut self, label: Label, args: &[Value]) -> Limbs {
        let mut limbs = Limbs::new();
        for position in self.terms.get(&label).cloned().unwrap_or_default() {
            let term = self.number(args[position]);
            let (magnitude, sign) = self.magnitude(term);
            limbs.extend([self.limb(magnitude), sign]);
        }
        limbs
    }
}

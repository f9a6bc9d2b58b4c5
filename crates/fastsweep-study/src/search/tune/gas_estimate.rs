//! A candidate's peak gas on many seeds, estimated from its template's price on a few.
//!
//! A template's price is an upper bound, and a few seeds miss the rare heavy calls. Both errors are nearly the same for
//! like candidates. So the estimate starts from one point whose gas was measured, and adds the difference in price.

use fastsweep_sol::Source;

use super::space::{Point, Space};
use crate::check::verdict::{check_file, refusal_apart};
use crate::engine::result_store::ResultStore;
use crate::engine::simulator::Simulator;
use crate::{Result, Seeds};

/// A new point is measured when the candidates' prices have moved by this share of the limit, and gas is above that one.
const MOVE: f64 = 0.004;
const NEAR: f64 = 0.75;

pub(super) struct GasEstimate {
    /// The most that the file as written needs on many seeds.
    written: Option<u64>,
    /// The point that was measured last: its gas less the file's, and its price less the start's.
    anchor_gas: i64,
    anchor_price: i64,
    /// Each measurement costs a run of solc, so each is followed by a longer pause, in generations.
    measurements: usize,
    pause: usize,
}

/// A generation's points, with the price of each one's heaviest call on these seeds. The start's price is last.
pub(super) struct Priced<'a> {
    pub points: &'a [Point],
    pub prices: &'a [Option<u64>],
    pub seeds: &'a Seeds,
}

impl Priced<'_> {
    fn over_start(&self, index: usize) -> Option<i64> {
        Some(self.prices[index]?.cast_signed() - self.prices[self.points.len()]?.cast_signed())
    }
}

impl GasEstimate {
    pub fn new(written: Option<u64>) -> Self {
        Self { written, anchor_gas: 0, anchor_price: 0, measurements: 0, pause: 0 }
    }

    pub fn of(&self, generation: &Priced, index: usize) -> Option<u64> {
        match self.written.zip(generation.over_start(index)) {
            Some((written, price)) => Some(written.saturating_add_signed(self.anchor_gas + price - self.anchor_price)),
            None => generation.prices[index],
        }
    }

    /// Measures the generation's middle point, if that is due.
    pub fn update(
        &mut self,
        simulator: &Simulator,
        space: &Space,
        generation: &Priced,
        limit: u64,
        store: &dyn ResultStore,
    ) -> Result<()> {
        self.pause = self.pause.saturating_sub(1);
        let priced = (0..generation.points.len()).filter_map(|index| Some((generation.over_start(index)?, index)));
        let mut by_price: Vec<_> = priced.collect();
        by_price.sort_unstable();
        let Some((&(price, middle), written)) = by_price.get(by_price.len() / 2).zip(self.written) else {
            return Ok(());
        };
        let has_moved = price.abs_diff(self.anchor_price) as f64 > MOVE * limit as f64;
        let highest = written.saturating_add_signed(self.anchor_gas + (price - self.anchor_price).max(0));
        if self.pause > 0 || !has_moved || (highest as f64) < NEAR * limit as f64 {
            return Ok(());
        }

        let peak = |source: &Source| -> Result<_> {
            let checked = refusal_apart(check_file(simulator, source, generation.seeds, store))?;
            Ok(checked.ok().and_then(|checked| checked.verification().peak_gas()))
        };
        let source = space.study.tunables.write(&space.candidate(&generation.points[middle])?);
        if let Some((own, written)) = peak(&source)?.zip(peak(space.study.strategy())?) {
            self.anchor_gas = own.cast_signed() - written.cast_signed();
            self.anchor_price = price;
        }
        self.measurements += 1;
        self.pause = self.measurements;
        Ok(())
    }
}

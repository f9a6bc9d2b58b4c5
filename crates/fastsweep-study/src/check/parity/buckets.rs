//! The spread of fee differences, by callback, side and trade size.

use std::collections::BTreeMap;

use fastsweep_market::Trade;
use serde::{Deserialize, Serialize};

pub(super) const WAD_PER_BPS: f64 = 1e14;

/// The trade's Y as a share of the reserve.
const SIZES: [&str; 4] = ["under 0.01%", "0.01% to 0.1%", "0.1% to 1%", "over 1%"];

/// A difference is the native fee less revm's, for whichever of the two fees differs more.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bucket {
    pub callback: &'static str,
    /// What the pool did with X.
    pub side: Option<&'static str>,
    pub trade_size: Option<&'static str>,
    pub count: u64,
    pub divergent: u64,
    pub negative: u64,
    pub positive: u64,
    pub min_bps: f64,
    /// To three significant digits.
    pub median_bps: f64,
    pub max_bps: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Differences {
    divergent: u64,
    extremes: Option<(i64, i64)>,
    /// Counts by rounded difference, so that memory stays small however many there are.
    histogram: BTreeMap<i64, u64>,
}

impl Differences {
    fn widen(&mut self, (low, high): (i64, i64)) {
        self.extremes = Some(self.extremes.map_or((low, high), |(min, max)| (min.min(low), max.max(high))));
    }
}

/// `afterInitialize`, then each size of sale, then each size of purchase.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Spread([Differences; 1 + 2 * SIZES.len()]);

impl Spread {
    pub fn note(&mut self, trade: Option<&Trade>, difference: i64, is_divergent: bool) {
        let index = trade.map_or(0, |trade| {
            let size =
                [10_000, 1_000, 100].into_iter().filter(|&parts| trade.amount_y >= trade.reserve_y / parts).count();
            1 + usize::from(trade.is_buy) * SIZES.len() + size
        });
        let unit = 10_i64.pow(difference.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(2));
        let bucket = &mut self.0[index];
        bucket.divergent += u64::from(is_divergent);
        bucket.widen((difference, difference));
        *bucket.histogram.entry(difference / unit * unit).or_default() += 1;
    }

    pub fn add(&mut self, other: Self) {
        for (bucket, other) in self.0.iter_mut().zip(other.0) {
            bucket.divergent += other.divergent;
            other.extremes.into_iter().for_each(|extremes| bucket.widen(extremes));
            other
                .histogram
                .into_iter()
                .for_each(|(difference, count)| *bucket.histogram.entry(difference).or_default() += count);
        }
    }

    /// The buckets that are not empty.
    pub fn buckets(&self) -> Vec<Bucket> {
        let summarize = |(index, bucket): (usize, &Differences)| {
            let ((min, max), swap) = (bucket.extremes?, index.checked_sub(1));
            let count_where = |wanted: fn(&i64) -> bool| {
                bucket.histogram.iter().filter(|(key, _)| wanted(key)).map(|(_, count)| count).sum::<u64>()
            };
            let count = count_where(|_| true);
            let mut seen = 0;
            let (&median, _) = bucket.histogram.iter().find(|&(_, here)| {
                seen += here;
                2 * seen >= count
            })?;
            Some(Bucket {
                callback: if swap.is_some() { "afterSwap" } else { "afterInitialize" },
                side: swap.map(|swap| ["sell", "buy"][swap / SIZES.len()]),
                trade_size: swap.map(|swap| SIZES[swap % SIZES.len()]),
                count,
                divergent: bucket.divergent,
                negative: count_where(|&difference| difference < 0),
                positive: count_where(|&difference| difference > 0),
                min_bps: min as f64 / WAD_PER_BPS,
                median_bps: median.clamp(min, max) as f64 / WAD_PER_BPS,
                max_bps: max as f64 / WAD_PER_BPS,
            })
        };
        self.0.iter().enumerate().filter_map(summarize).collect()
    }
}

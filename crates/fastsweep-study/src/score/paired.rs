//! One strategy's edge minus another's, seed by seed.

use serde::Serialize;

use crate::Seeds;
use crate::stats::Summary;

/// How many seeds each list names.
const LISTED_SEEDS: usize = 5;
/// An outlier lies more than this many standard deviations from the mean of the other seeds.
const OUTLIER_DEVIATIONS: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SeedDiff {
    pub seed: u64,
    pub diff: f64,
}

/// One strategy's edge minus another's, seed by seed.
#[derive(Clone, Debug, Serialize)]
pub struct Paired {
    pub n: u64,
    pub mean_diff: f64,
    /// `None` for one seed.
    pub se: Option<f64>,
    /// Of 95%, for the true mean difference. `None` for fewer than 30 seeds.
    pub interval: Option<[f64; 2]>,
    pub median_diff: f64,
    /// The seeds on which the first did better.
    pub wins: u64,
    /// The seeds on which the second did better.
    pub losses: u64,
    /// Whether the two have the same edge on every seed.
    pub identical: bool,
    /// The lowest differences, lowest first.
    pub worst: Vec<SeedDiff>,
    /// The highest, highest first: the second strategy's worst seeds.
    pub best: Vec<SeedDiff>,
    /// Set if the mean depends heavily on a few seeds.
    pub outliers: Option<Outliers>,
}

/// A few seeds without which the mean changes by more than half, or the verdict at two standard errors changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outliers {
    /// The furthest from the median first.
    pub seeds: Vec<SeedDiff>,
    pub mean_diff_without: f64,
    pub se_without: Option<f64>,
}

impl Paired {
    /// `diffs` has a difference for each of the seeds.
    pub(crate) fn of(seeds: &Seeds, diffs: &[f64]) -> Self {
        let summary = Summary::of(diffs.iter().copied());
        let mut rising: Vec<_> =
            (0..).zip(diffs).map(|(index, &diff)| SeedDiff { seed: seeds.get(index), diff }).collect();
        rising.sort_by(|a, b| a.diff.total_cmp(&b.diff));
        let median_diff = rising[(rising.len() - 1) / 2].diff.midpoint(rising[rising.len() / 2].diff);
        Self {
            n: summary.count(),
            mean_diff: summary.mean(),
            se: summary.se(),
            interval: summary.interval(),
            median_diff,
            wins: diffs.iter().filter(|&&diff| diff > 0.0).count() as u64,
            losses: diffs.iter().filter(|&&diff| diff < 0.0).count() as u64,
            identical: diffs.iter().all(|&diff| diff == 0.0),
            worst: rising.iter().copied().take(LISTED_SEEDS).collect(),
            best: rising.iter().copied().rev().take(LISTED_SEEDS).collect(),
            outliers: outliers(rising, median_diff, &summary),
        }
    }
}

fn outliers(mut diffs: Vec<SeedDiff>, median: f64, all: &Summary) -> Option<Outliers> {
    diffs.sort_by(|a, b| (b.diff - median).abs().total_cmp(&(a.diff - median).abs()));
    let without_first = |count: usize| Summary::of(diffs[count..].iter().map(|seed| seed.diff));
    let few = (diffs.len() / 200).max(LISTED_SEEDS).min(diffs.len() / 10);
    let ordinary = without_first(few);
    let deviation = ordinary.deviation()?;
    let is_outlier = |seed: &&SeedDiff| (seed.diff - ordinary.mean()).abs() > OUTLIER_DEVIATIONS * deviation;
    let seeds: Vec<_> = diffs[..few].iter().take_while(is_outlier).copied().collect();

    let rest = without_first(seeds.len());
    let verdict = |summary: &Summary| summary.se().map(|se| [summary.mean() > 2.0 * se, summary.mean() < -2.0 * se]);
    let moves_mean = (rest.mean() - all.mean()).abs() > all.mean().abs() / 2.0;
    let matters = !seeds.is_empty() && (moves_mean || verdict(&rest) != verdict(all));
    matters.then(|| Outliers { seeds, mean_diff_without: rest.mean(), se_without: rest.se() })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A thousand differences within one of `center`, and then the changes.
    fn paired(center: f64, changes: &[(usize, f64)]) -> Paired {
        let mut diffs: Vec<_> = (0..1000).map(|seed| center + f64::from(seed * 37 % 1000) / 499.5 - 1.0).collect();
        changes.iter().for_each(|&(seed, diff)| diffs[seed] = diff);
        Paired::of(&Seeds::starting_at(2000, 1000).unwrap(), &diffs)
    }

    #[test]
    fn a_few_large_losses_that_hide_a_gain_are_named() {
        let paired = paired(0.2, &[(3, -25.0), (500, -80.0), (7, -40.0), (999, -30.0)]);
        let outliers = paired.outliers.unwrap();
        assert_eq!(outliers.seeds.iter().map(|seed| seed.seed).collect::<Vec<_>>(), [2500, 2007, 2999, 2003]);
        assert!(paired.mean_diff < 0.03 && (outliers.mean_diff_without - 0.2).abs() < 0.01);
    }

    #[test]
    fn seeds_that_change_no_conclusion_are_not() {
        assert_eq!(paired(0.0, &[]).outliers, None);
        assert_eq!(paired(10.0, &[(3, -80.0)]).outliers, None);
    }

    #[test]
    fn wins_losses_and_the_median_are_counted() {
        let paired = Paired::of(&Seeds::first(4).unwrap(), &[3.0, -1.0, 0.0, 2.0]);
        assert_eq!([paired.wins, paired.losses], [2, 1]);
        assert_eq!(paired.median_diff, 1.0);
        assert_eq!([paired.worst[0].seed, paired.best[0].seed], [1, 0]);
        assert!(!paired.identical);
    }
}

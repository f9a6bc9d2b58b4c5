//! Means, standard errors and paired tests.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance of wrongly calling the best candidate beaten, over all comparisons together.
pub(crate) const ALPHA: f64 = 0.05;

/// Fewer seeds get no interval: they usually miss the rare large losses, and then no formula is wide enough.
pub(crate) const LEAST_INTERVAL_SEEDS: u64 = 30;

/// A change to a strategy can cost this much edge on a seed that a sample lacks, however calm the sample is.
const LEAST_UNSEEN_DIFF: f64 = 10.0;

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    Summary::of(values).mean()
}

/// A running mean and variance. Values are added in seed order, so the bits do not depend on threads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    count: u64,
    sum: f64,
    /// What rounding has taken from the sum.
    lost: f64,
    squares: f64,
    cubes: f64,
    /// The lowest and the highest value.
    extremes: Option<[f64; 2]>,
}

impl Summary {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut summary = Self::default();
        summary.extend(values);
        summary
    }

    pub fn add(&mut self, value: f64) {
        let before = value - if self.count == 0 { value } else { self.mean() };
        let sum = self.sum + value;
        self.lost += if self.sum.abs() >= value.abs() { (self.sum - sum) + value } else { (value - sum) + self.sum };
        self.sum = sum;
        self.count += 1;
        let square = before * (value - self.mean());
        let count = self.count as f64;
        self.cubes += before / count * (square * (count - 2.0) - 3.0 * self.squares);
        self.squares += square;
        self.extremes = Some(self.extremes.map_or([value; 2], |[low, high]| [low.min(value), high.max(value)]));
    }

    /// Adds `a - b`, seed by seed.
    pub fn add_differences(&mut self, a: &[f64], b: &[f64]) {
        self.extend(a.iter().zip(b).map(|(a, b)| a - b));
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn mean(&self) -> f64 {
        // Rounding errors mean nothing beside an infinite sum, and would make it NaN.
        let lost = if self.sum.is_finite() { self.lost } else { 0.0 };
        (self.sum + lost) / self.count as f64
    }

    /// `None` for a single value.
    pub fn se(&self) -> Option<f64> {
        (self.count > 1).then(|| (self.squares.max(0.0) / (self.count - 1) as f64 / self.count as f64).sqrt())
    }

    /// The standard deviation of the values.
    pub fn deviation(&self) -> Option<f64> {
        self.se().map(|se| se * (self.count as f64).sqrt())
    }

    /// A 95% interval for the true mean of differences in edge.
    ///
    /// They are skewed by rare large losses, and Student's interval is then too short on that side. So
    /// each side is the longer of Student's and of Hall's (1992), which corrects for the skewness. No formula sees a
    /// loss that the sample lacks, so each side also has room for one more seed as extreme as any so far.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let se = self.se().filter(|_| self.count >= LEAST_INTERVAL_SEEDS)?;
        let critical = critical_value(self.count as usize, 2);
        // A third of the skewness of the mean.
        let bend = self.cubes / (3.0 * self.squares * self.squares.sqrt());
        let corrected = |quantile: f64| match bend.abs() > 1e-9 && bend.is_finite() {
            true => (libm::cbrt(1.0 + 3.0 * bend * (quantile - bend / 2.0)) - 1.0) / bend,
            false => quantile,
        };
        let below = corrected(critical).max(critical);
        let above = (-corrected(-critical)).max(critical);
        let unseen = match self.extremes? {
            [0.0, 0.0] => 0.0,
            [low, high] => (self.mean() - low).max(high - self.mean()).max(LEAST_UNSEEN_DIFF) / self.count as f64,
        };
        Some([self.mean() - below * se - unseen, self.mean() + above * se + unseen])
    }
}

impl Extend<f64> for Summary {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.add(value));
    }
}

/// Whether `own` is behind `other`, seed by seed, by more than `critical` standard errors.
pub(crate) fn is_beaten(own: &[f64], other: &[f64], critical: f64) -> bool {
    let mut behind = Summary::default();
    behind.add_differences(own, other);
    behind.se().is_some_and(|se| behind.mean() < -critical * se)
}

/// How many standard errors a one-sided paired t-test on `seeds` seeds needs, if it is one of `tests`.
pub(crate) fn critical_value(seeds: usize, tests: usize) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, seeds as f64 - 1.0);
    distribution.map_or(f64::INFINITY, |t| t.inverse_cdf(1.0 - ALPHA / tests.max(1) as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mean_and_standard_error_are_the_textbook_ones() {
        let mut summary = Summary::default();
        summary.extend([2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]);
        assert_eq!(summary.mean(), 5.0);
        assert!((summary.se().unwrap() - (32.0_f64 / 7.0 / 8.0).sqrt()).abs() < 1e-15);
    }

    /// One seed in twenty has a loss of some 30 times the usual noise.
    #[test]
    fn intervals_cover_the_mean_of_differences_with_rare_losses() {
        use rand::{Rng, SeedableRng};
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        let mut diff = || rng.gen_range(-1.0..1.0) - if rng.gen_bool(0.05) { rng.gen_range(0.0..40.0) } else { 0.0 };
        let intervals = (0..2_000).map(|_| Summary::of((0..128).map(|_| diff())).interval().unwrap());
        let covered = intervals.filter(|[low, high]| (*low..=*high).contains(&-1.0)).count();
        assert!(covered >= 1_860, "{covered}");
        assert_eq!(Summary::of([1.0, 2.0, 3.0, 4.0]).interval(), None);
    }

    #[test]
    fn a_calm_sample_leaves_room_for_a_loss_that_it_lacks() {
        let [low, high] = Summary::of([0.01, -0.01].repeat(32)).interval().unwrap();
        assert!((-0.17..-0.15).contains(&low) && (0.15..0.17).contains(&high));
        assert_eq!(Summary::of([0.0; 64]).interval(), Some([0.0; 2]));
    }

    #[test]
    fn the_sum_loses_nothing_to_rounding() {
        let mut summary = Summary::default();
        summary.extend([1e17, 1.0, -1e17, 3.0]);
        assert_eq!(summary.mean(), 1.0);
    }

    #[test]
    fn critical_values_match_the_t_table() {
        assert!((critical_value(11, 2) - 2.228).abs() < 1e-3);
        assert!((critical_value(100_000, 50) - 3.090).abs() < 1e-3);
        assert_eq!(critical_value(1, 1), f64::INFINITY);
    }
}

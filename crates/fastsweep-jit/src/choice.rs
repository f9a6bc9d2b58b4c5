//! Chooses the back end by what a call costs on each, as measured on the work itself.
//!
//! Columns win on long fixed-point arithmetic, and scalar code on short integers and on loops whose lanes part ways. Where
//! the line lies depends on the processor, so no estimate does as well as a few stretches on each. Scalar code goes
//! first, as the checks need it anyway. Times fall as the code settles and its memos fill, so the back end that lost is
//! tried again once the job has at least tripled, against the latest times of the other.

use std::collections::VecDeque;
use std::time::Duration;

use crate::BackEnd;

/// With fewer simulations, too few are called in a turn to fill the vectors.
const LEAST_SIMULATIONS: usize = 16;
/// So many stretches of each are compared, and the best counts: other work can only add to a time.
const STRETCHES: usize = 3;
const GROWTH: f64 = 3.0;
/// One that seems further behind than this factor may only have met the interpreter.
const MOST_BEHIND: f64 = 2.0;
/// One that is behind by this factor after two stretches has lost.
const HOPELESS: f64 = 1.5;
/// Columns are compiled once scalar code has run for so many times as long as it took to compile.
const PATIENCE: u32 = 8;

#[derive(Default)]
struct Contest {
    columns_lead: bool,
    /// The seconds per call of the leader's latest stretches, and of the other's in the trial that is under way.
    leader: VecDeque<f64>,
    other: VecDeque<f64>,
    stretches: u64,
    /// The stretch at which the next trial starts. Zero before the first has ended.
    next_trial: u64,
    total: Duration,
}

fn best(times: &VecDeque<f64>) -> f64 {
    times.iter().copied().fold(f64::INFINITY, f64::min)
}

impl Contest {
    fn choose(&self, compile_time: Duration) -> BackEnd {
        let has_started = self.next_trial > 0 || !self.other.is_empty();
        let is_worth_compiling = has_started || self.total >= PATIENCE * compile_time;
        let is_trial = is_worth_compiling && self.leader.len() == STRETCHES && self.stretches >= self.next_trial;
        if self.columns_lead != is_trial { BackEnd::Columns } else { BackEnd::Scalar }
    }

    fn record(&mut self, back_end: BackEnd, time: Duration, calls: u64) {
        let per_call = time.as_secs_f64() / calls as f64;
        self.stretches += 1;
        self.total += time;
        if (back_end == BackEnd::Columns) == self.columns_lead {
            self.leader.truncate(STRETCHES - 1);
            self.leader.push_front(per_call);
        } else if self.stretches > self.next_trial {
            self.other.push_front(per_call);
        }

        let is_hopeless = self.other.len() > 1 && best(&self.other) > HOPELESS * best(&self.leader);
        if is_hopeless || self.other.len() == STRETCHES {
            let other = std::mem::take(&mut self.other);
            // Each trial of one that is far behind costs more, so it waits longer.
            let behind = (best(&other) / best(&self.leader)).clamp(1.0, MOST_BEHIND);
            self.next_trial = (GROWTH * behind * behind * self.stretches as f64) as u64;
            if best(&other) < best(&self.leader) {
                self.columns_lead = !self.columns_lead;
                self.leader = other;
            }
        }
    }
}

/// The trials of one family, by the size of the group in powers of two.
#[derive(Default)]
pub(crate) struct Trials([Contest; 5]);

fn size_class(simulations: usize) -> Option<usize> {
    Some(((simulations / LEAST_SIMULATIONS).checked_ilog2()? as usize).min(4))
}

impl Trials {
    /// The back end for a group's next stretch. `compile_time` is that of the latest code.
    pub fn choose(&self, simulations: usize, compile_time: Duration) -> BackEnd {
        size_class(simulations).map_or(BackEnd::Scalar, |class| self.0[class].choose(compile_time))
    }

    /// Notes how long a stretch took. That includes the calls that it left to the interpreter, but no compiling.
    pub fn record(&mut self, back_end: BackEnd, simulations: usize, time: Duration, calls: u64) {
        if let Some(class) = size_class(simulations).filter(|_| calls > 0) {
            self.0[class].record(back_end, time, calls);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The back ends of a group's stretches, given the nanoseconds of a call on scalar code and on columns in each.
    fn choices(simulations: usize, compile_time: Duration, nanoseconds: impl Fn(usize) -> [u64; 2]) -> Vec<BackEnd> {
        let mut trials = Trials::default();
        let stretch = |stretch| {
            let back_end = trials.choose(simulations, compile_time);
            let time = Duration::from_nanos(10_000 * nanoseconds(stretch)[back_end as usize]);
            trials.record(back_end, simulations, time, 10_000);
            back_end
        };
        (0..400).map(stretch).collect()
    }

    fn count(choices: &[BackEnd], back_end: BackEnd) -> usize {
        choices.iter().filter(|&&chosen| chosen == back_end).count()
    }

    #[test]
    fn the_faster_back_end_gets_nearly_all_the_work() {
        assert_eq!(count(&choices(128, Duration::ZERO, |_| [100, 80]), BackEnd::Scalar), 3 * STRETCHES);
        assert_eq!(count(&choices(128, Duration::ZERO, |_| [80, 100]), BackEnd::Columns), 3 * STRETCHES);
    }

    #[test]
    fn a_back_end_that_is_far_slower_gets_few_and_short_trials() {
        let all = choices(128, Duration::ZERO, |_| [40, 100]);
        assert_eq!(count(&all, BackEnd::Columns), 2 * 2);
    }

    #[test]
    fn a_back_end_whose_first_stretches_were_slow_wins_later() {
        let slow_columns = choices(128, Duration::ZERO, |stretch| [100, if stretch < 10 { 900 } else { 70 }]);
        let slow_scalar = choices(128, Duration::ZERO, |stretch| [if stretch < 10 { 900 } else { 70 }, 100]);
        assert!(count(&slow_columns, BackEnd::Columns) > 330);
        assert!(count(&slow_scalar, BackEnd::Scalar) > 330);
    }

    #[test]
    fn falling_times_do_not_favour_the_later_trial() {
        let all = choices(128, Duration::ZERO, |stretch| [1_000, 1_100].map(|time| time - 2 * stretch as u64));
        assert_eq!(count(&all, BackEnd::Columns), 4 * STRETCHES);
    }

    #[test]
    fn small_groups_and_short_jobs_compile_only_once() {
        assert_eq!(choices(15, Duration::ZERO, |_| [100, 1]), [BackEnd::Scalar; 400]);
        assert_eq!(choices(128, Duration::from_secs(1), |_| [100, 1]), [BackEnd::Scalar; 400]);
    }
}

//! Chooses the back end by what a call costs on each, as measured on the work itself.
//!
//! Columns win on long fixed-point arithmetic, and scalar code on short integers and on loops whose lanes part ways. Where
//! the line lies depends on the processor, so no estimate does as well as a few stretches on each. Scalar code goes
//! first, as the checks need it anyway.

use std::time::Duration;

use crate::BackEnd;

/// With fewer simulations, too few are called in a turn to fill the vectors.
const LEAST_SIMULATIONS: usize = 16;
/// Each back end is timed on so many stretches, and its best counts: other work can only add to a time.
const STRETCHES: u32 = 4;
/// One that is behind by less than this factor may only have been unlucky, and is timed again now and then.
const CLOSE: f64 = 1.5;
const RETRY_ONE_IN: u32 = 8;
/// Later stretches would only give the back end in use more chances of a lucky time.
const MOST_STRETCHES: u32 = 16;
/// One that is behind by this factor after two stretches has lost.
const HOPELESS: f64 = 1.8;
/// Columns are compiled once scalar code has run for so many times as long as it took to compile.
const PATIENCE: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Trial {
    stretches: u32,
    least_per_call: Option<f64>,
    total: Duration,
}

impl Trial {
    fn is_retried_beside(self, leader: Self) -> bool {
        let is_close = self.least_per_call < leader.least_per_call.map(|least| CLOSE * least);
        let is_due = self.stretches.wrapping_add(leader.stretches).is_multiple_of(RETRY_ONE_IN);
        is_close && is_due && self.stretches < MOST_STRETCHES
    }
}

/// The trials of one family, by the size of the group in powers of two.
#[derive(Default)]
pub(crate) struct Trials([[Trial; 2]; 5]);

fn size_class(simulations: usize) -> Option<usize> {
    Some(((simulations / LEAST_SIMULATIONS).checked_ilog2()? as usize).min(4))
}

impl Trials {
    /// The back end for a group's next stretch. `compile_time` is that of the latest code.
    pub fn choose(&self, simulations: usize, compile_time: Duration) -> BackEnd {
        let Some(class) = size_class(simulations) else { return BackEnd::Scalar };
        let [scalar, columns] = self.0[class];
        let tries_columns = scalar.stretches >= STRETCHES && scalar.total >= PATIENCE * compile_time;
        let is_hopeless = columns.least_per_call > scalar.least_per_call.map(|least| HOPELESS * least);
        // Scalar code was timed first, when many calls may still have gone to the interpreter. So however far behind it
        // is, it gets another stretch each time that the job has doubled.
        let has_doubled = scalar.stretches.saturating_add(columns.stretches).is_power_of_two();
        let is_scalar = match columns.stretches {
            0 => !tries_columns,
            2.. if is_hopeless => true,
            1..STRETCHES => false,
            _ if scalar.least_per_call < columns.least_per_call => !columns.is_retried_beside(scalar),
            _ => has_doubled || scalar.is_retried_beside(columns),
        };
        if is_scalar { BackEnd::Scalar } else { BackEnd::Columns }
    }

    /// Notes how long a stretch took. That includes the calls that it left to the interpreter, but no compiling.
    pub fn record(&mut self, back_end: BackEnd, simulations: usize, time: Duration, calls: u64) {
        let Some(class) = size_class(simulations).filter(|_| calls > 0) else { return };
        let is_alone = self.0[class][BackEnd::Columns as usize].stretches == 0;
        if is_alone && back_end == BackEnd::Columns {
            // The comparison starts here, however long scalar code ran alone.
            self.0[class][BackEnd::Scalar as usize].stretches = STRETCHES;
        }
        let (trial, per_call) = (&mut self.0[class][back_end as usize], time.as_secs_f64() / calls as f64);
        if trial.stretches < MOST_STRETCHES || is_alone {
            trial.least_per_call = Some(trial.least_per_call.map_or(per_call, |least| least.min(per_call)));
        }
        trial.stretches = trial.stretches.saturating_add(1);
        trial.total += time;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The back ends of a group's stretches, if a call takes so many nanoseconds on scalar code and on columns.
    fn choices(simulations: usize, nanoseconds: [u64; 2], compile_time: Duration) -> Vec<BackEnd> {
        let mut trials = Trials::default();
        let stretch = |_| {
            let back_end = trials.choose(simulations, compile_time);
            trials.record(back_end, simulations, Duration::from_nanos(10_000 * nanoseconds[back_end as usize]), 10_000);
            back_end
        };
        (0..100).map(stretch).collect()
    }

    #[test]
    fn the_faster_back_end_gets_nearly_all_the_work() {
        for (nanoseconds, faster, lost) in [([100, 60], BackEnd::Columns, 8), ([60, 100], BackEnd::Scalar, 4)] {
            let all = choices(128, nanoseconds, Duration::from_micros(100));
            assert_eq!(all.iter().filter(|&&back_end| back_end != faster).count(), lost);
            assert_eq!(all[99], faster);
        }
    }

    #[test]
    fn a_back_end_that_was_timed_on_a_busy_machine_gets_another_chance() {
        let mut trials = Trials::default();
        for stretch in 0..100 {
            let back_end = trials.choose(128, Duration::ZERO);
            let micros = match back_end {
                BackEnd::Scalar => 100,
                BackEnd::Columns if stretch < 10 => 130,
                BackEnd::Columns => 70,
            };
            trials.record(back_end, 128, Duration::from_micros(micros), 1_000);
        }
        let [scalar, columns] = trials.0[size_class(128).unwrap()];
        assert!(columns.stretches > 3 * scalar.stretches);
    }

    #[test]
    fn scalar_code_wins_although_its_first_stretches_were_slow() {
        for compile_time in [Duration::ZERO, Duration::from_millis(3)] {
            let (mut trials, mut in_columns) = (Trials::default(), 0);
            for _ in 0..100 {
                let back_end = trials.choose(128, compile_time);
                let micros = match back_end {
                    BackEnd::Scalar if in_columns == 0 => 1_000,
                    BackEnd::Scalar => 100,
                    BackEnd::Columns => 200,
                };
                in_columns += u32::from(back_end == BackEnd::Columns);
                trials.record(back_end, 128, Duration::from_micros(micros), 1_000);
            }
            assert_eq!(in_columns, STRETCHES);
        }
    }

    #[test]
    fn columns_that_are_far_slower_get_only_two_stretches() {
        let all = choices(128, [40, 100], Duration::ZERO);
        assert_eq!(all.iter().filter(|&&back_end| back_end == BackEnd::Columns).count(), 2);
    }

    #[test]
    fn small_groups_and_short_jobs_compile_only_once() {
        assert_eq!(choices(15, [100, 1], Duration::ZERO), [BackEnd::Scalar; 100]);
        assert_eq!(choices(128, [100, 1], Duration::from_secs(1)), [BackEnd::Scalar; 100]);
    }
}

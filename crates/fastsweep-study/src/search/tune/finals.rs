//! The final: the search's best points and the start meet on more seeds, and the best that passes every check wins.

use super::generations::{Outcome, Search};
use super::held_out::{Gains, HeldOut};
use super::space::Point;
use super::survey::{Plan, Survey};
use crate::search::race::Rules;
use crate::search::sweep::{Ranking, Sweep, check_reference};
use crate::{Result, Seeds};

/// If all of the search's finalists are disqualified, points at these shares of the way to its last one are tried.
const RETREATS: [f64; 4] = [0.9, 0.75, 0.5, 0.25];

pub(super) struct Final<'a> {
    pub search: &'a Search<'a>,
    pub outcome: &'a Outcome,
    pub held_out: &'a HeldOut,
    pub plan: &'a Plan,
    pub seeds: Seeds,
}

pub(super) struct Verdict {
    pub finalists: Sweep,
    /// Of the winner, if there is one.
    pub measured: Option<(Gains, Survey)>,
    /// Those that count against the budget.
    pub simulations: u64,
    /// Whether a point of the search has won, or was at least beaten fairly.
    is_decided: bool,
}

impl Final<'_> {
    /// A call that fails on one seed in thousands shows only now. It should cost a part of the gain, and not all.
    pub fn hold(&self) -> Result<Verdict> {
        let first = self.among(&self.outcome.finalists)?;
        let Some(last) = self.outcome.finalists.first().filter(|_| !first.is_decided) else { return Ok(first) };
        let start = self.search.space.start();
        let retreat = |share: f64| start.iter().zip(last).map(|(from, to)| from + share * (to - from)).collect();
        let second = self.among(&[&self.outcome.finalists[..], &RETREATS.map(retreat)].concat())?;
        Ok(Verdict { simulations: first.simulations, ..second })
    }

    fn among(&self, points: &[Point]) -> Result<Verdict> {
        let Search { simulator, study, space, store, .. } = *self.search;
        let points = [points, &[space.start()]].concat();
        let (finalists, points): (Vec<_>, Vec<_>) = space.distinct_candidates(&points).into_iter().unzip();
        let sources: Vec<_> = finalists.iter().map(|finalist| study.tunables.apply(finalist)).collect();
        let reference = check_reference(simulator, study, &self.seeds, store)?;
        let rules = Rules::for_ranking(false, study.allow_failures);
        let mut ranking = Ranking::new(simulator, study, &finalists, &self.seeds, rules, store);
        for (index, source) in sources.iter().enumerate() {
            self.search.disqualification(source).into_iter().for_each(|cause| ranking.race.disqualify(index, cause));
        }
        ranking.race.finish()?;
        let simulations = ranking.race.spent();

        let start = space.candidate(&space.start())?;
        let limits = self.search.constraints.limits;
        let written_may_win = study.tunables.write(&start).text() == study.strategy().text()
            && self.held_out.written().is_some_and(|checked| limits.check(study.strategy(), checked).is_ok());
        let chosen = ranking.choose_winner(finalists.len(), |leader, winner| {
            let gains = self.held_out.measure(self.search, &winner.source, self.outcome, written_may_win)?;
            let survey = self.plan.survey(self.search, points[leader], &winner.source)?;
            Ok((gains, survey))
        })?;

        let mut has_disqualified = false;
        for (contender, source) in ranking.race.contenders().iter().zip(&sources) {
            if let Some(cause) = contender.disqualification() {
                self.search.disqualify(source, cause.clone());
                has_disqualified = true;
            }
        }
        let is_decided = !has_disqualified || ranking.race.leader().is_some_and(|winner| finalists[winner] != start);
        let (winner, measured) = chosen.unzip();
        Ok(Verdict { finalists: ranking.into_sweep(&reference, winner, &[])?, measured, simulations, is_decided })
    }
}

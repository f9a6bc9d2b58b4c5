//! The steps of one seed at which a strategy's edge diverges from its reference's.

use serde::Serialize;

use super::timeline::Timeline;

/// Long enough for a gain from an order and the loss to the arbitrageur after it to cancel.
const STRETCH_STEPS: usize = 50;
const MOST_STRETCHES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// The strategy's edge minus the reference's, at the end of the seed.
    pub diff: f64,
    /// The first step that ends with different fees.
    pub first_step: Option<usize>,
    /// The stretches that add most to `diff`, the largest first. They do not overlap.
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    pub from_step: usize,
    /// The last step of the stretch, inclusive.
    pub to_step: usize,
    /// What these steps add to the gap.
    pub diff: f64,
    /// The step that adds most.
    pub largest_step: usize,
}

impl Gap {
    pub(super) fn between([own, reference]: &[Timeline; 2], diff: f64) -> Self {
        let fees = |timeline: &Timeline, step: usize| [timeline.fees[0][step], timeline.fees[1][step]];
        let first_step = (0..own.edge.len()).find(|&step| fees(own, step) != fees(reference, step));
        // The gap before each step, and after the last.
        let gaps = own.edge.iter().zip(&reference.edge).map(|(&own, &reference)| f64::from(own) - f64::from(reference));
        let gaps: Vec<_> = [0.0].into_iter().chain(gaps).collect();
        Self { diff, first_step, stretches: widest_stretches(&gaps, diff.signum()) }
    }
}

fn widest_stretches(gaps: &[f64], sign: f64) -> Vec<Stretch> {
    let steps = gaps.len() - 1;
    let length = STRETCH_STEPS.min(steps);
    let widening = |from: usize, length: usize| sign * (gaps[from + length] - gaps[from]);
    let mut starts: Vec<_> = (0..=steps - length).filter(|&from| widening(from, length) > 0.0).collect();
    starts.sort_by(|&a, &b| widening(b, length).total_cmp(&widening(a, length)));

    let mut stretches: Vec<Stretch> = Vec::new();
    for from_step in starts {
        if stretches.len() < MOST_STRETCHES && stretches.iter().all(|kept| kept.from_step.abs_diff(from_step) >= length)
        {
            let to_step = from_step + length - 1;
            let largest = (from_step..=to_step).max_by(|&a, &b| widening(a, 1).total_cmp(&widening(b, 1)));
            let diff = sign * widening(from_step, length);
            stretches.push(Stretch { from_step, to_step, diff, largest_step: largest.unwrap_or(from_step) });
        }
    }
    stretches
}

//! The progress bar. It goes to standard error, and only if that is a terminal.

use fastsweep_study::{Preview, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::text::{plain, signed_with_error, with_error};

pub struct Bar(ProgressBar);

impl Default for Bar {
    fn default() -> Self {
        Self(ProgressBar::no_length())
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, total: u64) {
        let template = match total {
            0 => "{prefix} {human_pos} in {elapsed} {wide_msg}",
            _ => "{prefix} {bar:24} {human_pos}/{human_len}, {eta} left {wide_msg}",
        };
        self.0.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        // Each setter may redraw the bar, so the old position must not meet the new total.
        self.0.update(|state| {
            state.set_pos(0);
            state.set_len(total);
        });
        self.0.set_message("");
        self.0.set_prefix(plain(stage));
        self.0.reset();
        self.0.force_draw();
    }

    fn advance(&self, simulations: u64) {
        // The checks that follow a stage simulate a little too, and its total does not count them.
        self.0.update(|state| {
            let total = state.len().filter(|&total| total > 0).unwrap_or(u64::MAX);
            state.set_pos((state.pos() + simulations).min(total));
        });
    }

    fn note(&self, text: &str) {
        self.0.set_message(plain(text));
    }

    fn wants_preview(&self) -> bool {
        !self.0.is_hidden()
    }

    fn preview(&self, Preview { n, mean_edges, se }: &Preview) {
        let result = match mean_edges[..] {
            [a, b, ..] => format!("A - B: {}", signed_with_error(a - b, *se)),
            _ => format!("mean edge {}", with_error(mean_edges[0], *se, 2)),
        };
        // The result takes the place of the bar, so that a narrow terminal does not cut it off.
        self.0.set_style(ProgressStyle::with_template("{wide_msg}").expect("the template is valid"));
        self.0.set_message(format!("waiting for solc; unchecked on {n} seeds: {result}"));
        self.0.force_draw();
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_position_stops_at_the_total_if_there_is_one() {
        for (total, shown) in [(1, 1), (5, 2), (0, 2)] {
            let bar = Bar(ProgressBar::hidden());
            bar.begin("simulating", total);
            bar.advance(1);
            bar.advance(1);
            assert_eq!(bar.0.position(), shown);
        }
    }
}

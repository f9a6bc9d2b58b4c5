//! HTML reports: one file each, which opens offline.
//!
//! The templates escape all text. Charts get numbers and the names of constants, and no other text of a user's. Scripts
//! put text into the page only as `textContent`.

mod explain;
mod landscape;
mod leaderboard;
mod ranking;
mod search;
mod tuning;

use askama::Template;
use fastsweep_study::Market;

pub use explain::{explanation, explanation_facts, size_table};
pub use leaderboard::{leaderboard, leaderboard_facts, leaderboard_table};
pub use search::{sweep, winner_cautions};
pub use tuning::{before_and_after, tuning, tuning_facts};

/// Labelled lines, which the terminal shows too.
pub type Facts = Vec<(&'static str, String)>;

/// Says nothing of the official market.
pub fn market_fact(market: &Market) -> Option<(&'static str, String)> {
    let caution = if market.oracles.is_empty() { "" } else { ". A real submission has no oracle" };
    (!market.official).then(|| ("Market", format!("not the official market: {market}{caution}")))
}

#[derive(Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn new<'a>(header: impl IntoIterator<Item = &'a str>, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { header: header.into_iter().map(String::from).collect(), rows: rows.into_iter().collect() }
    }
}

/// The `script` element that holds plotly.js.
fn chart_library() -> String {
    // A second element follows with MathJax, which no report needs.
    let elements = plotly::Plot::offline_js_sources();
    elements.split_inclusive("</script>").next().unwrap_or_default().to_owned()
}

fn render(page: &impl Template) -> String {
    page.render().expect("a report is plain data")
}

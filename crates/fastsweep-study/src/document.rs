//! Results as text: JSON documents, and numbers for people.

use serde::Serialize;

/// Of every JSON document that a command prints or stores.
const FORMAT_VERSION: u32 = 1;

/// A result as the commands print and store it. Doubles are written in their shortest form that reads back exactly.
pub fn json(document: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        format_version: u32,
        #[serde(flatten)]
        document: T,
    }
    serde_json::to_string_pretty(&Versioned { format_version: FORMAT_VERSION, document })
        .expect("results are plain data")
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

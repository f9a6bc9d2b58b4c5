//! Tests of the library, in one binary so that they share a solc and link once.

mod book;
mod compiled;
mod engines;
mod generated;
mod generator;
mod golden;
mod grammar;
mod hostile;
mod layers;
mod near_limit;
mod parity;
mod pipeline;
mod prices;
mod support;
mod templates;
mod watched;

//! The kernels against 256-bit integers at the edges of their bounds, at every vector width.

mod bits;
mod division;
mod support;

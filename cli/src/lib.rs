//! An ownership-aware optimising compiler for a subset of Swift.

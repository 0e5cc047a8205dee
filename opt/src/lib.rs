//! Silo's instantiation and optimisation passes.

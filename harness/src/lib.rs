//! Silo's checking interpreter and fuzzer.

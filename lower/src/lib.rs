//! Silo's Swift front end and standard library.

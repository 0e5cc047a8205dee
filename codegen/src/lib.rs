//! Silo's Cranelift back end, linker driver and JIT.

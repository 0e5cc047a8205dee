//! Builds the runtime a second time, as the one optimised object file that executables are linked with.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=Cargo.toml");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("Cargo.toml"), manifest()?)?;

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(&out).args(["rustc", "--release", "--offline", "--target-dir", "target", "--target"]);
    cargo.arg(env::var("TARGET")?).arg("--").arg(format!("--emit=obj={}", out.join("runtime.o").display()));
    for inherited in ["RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(inherited);
    }
    // These would override the profile that makes the runtime one object.
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"CARGO_PROFILE_")) {
        cargo.env_remove(name);
    }
    if cargo.status()?.success() { Ok(()) } else { Err("cannot build the standalone runtime".into()) }
}

/// The manifest is generated because `cargo package` leaves out any folder that holds one.
fn manifest() -> Result<String, Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // A packaged crate keeps its manifest as written under the first name.
    let own = fs::read_to_string(root.join("Cargo.toml.orig")).or(fs::read_to_string(root.join("Cargo.toml")))?;
    let section = own.lines().skip_while(|line| *line != "[dependencies]").take_while(|line| !line.is_empty());
    let dependencies = section.collect::<Vec<_>>().join("\n");
    let source = root.join("src/standalone.rs");
    Ok(format!(
        r#"[workspace]

[package]
name = "silo-standalone-runtime"
edition = "2024"

[lib]
path = {source:?}
crate-type = ["staticlib"]

[profile.release]
lto = "fat"
codegen-units = 1
panic = "abort"

{dependencies}
"#
    ))
}

//! Lists the files of the standard library, so that the compiler can hold their text.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=stdlib");
    let folder = env::current_dir()?.join("stdlib");
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "swift"));
    paths.sort();
    let entry = |path: &PathBuf| format!("({:?}, include_str!({path:?})),\n", path.file_stem().unwrap_or_default());
    let list = format!("&[\n{}]", paths.iter().map(entry).collect::<String>());
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("library.rs"), list)
}

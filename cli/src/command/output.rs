//! Writes results, so that a failure leaves an existing file as it was.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub enum Kind {
    Plain,
    Executable,
}

/// A reader that stops early, as `head` does, is not an error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::input(format_args!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes to a file, or to standard output if there is none or it is `-`.
pub fn write(path: Option<&Path>, bytes: impl AsRef<[u8]>, kind: Kind) -> Result<()> {
    match path.filter(|&path| path != Path::new("-")) {
        Some(path) => replace(path, bytes.as_ref(), kind)
            .map_err(|error| Error::input(format_args!("cannot write `{}`: {error}", path.display()))),
        None => print(bytes),
    }
}

fn replace(path: &Path, bytes: &[u8], kind: Kind) -> io::Result<()> {
    let (path, existing) = match fs::metadata(path) {
        // A device such as /dev/null must stay what it is.
        Ok(existing) if !existing.is_file() => return fs::write(path, bytes),
        Ok(existing) => (path.canonicalize()?, Some(existing.mode())),
        Err(_) => (path.to_owned(), None),
    };
    let mode = match kind {
        Kind::Plain => existing.unwrap_or(0o666),
        Kind::Executable => 0o777,
    };
    let folder = path.parent().unwrap_or(Path::new("."));
    let create = |path: &Path| File::options().write(true).create_new(true).mode(mode).open(path);
    let mut file = tempfile::Builder::new().make_in(folder, create)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

pub fn refuse_to_overwrite<'a>(output: Option<&Path>, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let identity =
        |path: &Path| fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()));
    let Some((output, existing)) = output.zip(output.and_then(identity)) else { return Ok(()) };
    match inputs.into_iter().any(|input| identity(input) == Some(existing)) {
        true => Err(Error::usage(format_args!("the output `{}` is also an input", output.display()))),
        false => Ok(()),
    }
}

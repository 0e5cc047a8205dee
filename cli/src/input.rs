//! Reads source files as editors save them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, Result};

const MAX_FILE_MIB: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Swift,
    Sil,
}

impl Language {
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "swift" => Some(Self::Swift),
            "sil" => Some(Self::Sil),
            _ => None,
        }
    }

    /// For text without a file name: it is SIL if a line starts as only SIL can.
    pub fn of_text(text: &str) -> Self {
        let starts = ["silo_version ", "sil_stage ", "sil @", "sil [", "sil hidden ", "sil private ", "sil shared "];
        let is_sil = text.lines().any(|line| starts.iter().any(|start| line.starts_with(start)));
        if is_sil { Self::Sil } else { Self::Swift }
    }
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// What diagnostics and traps call a file.
pub fn display_name(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<String> {
    let refuse = |cause: String| Error::input(format_args!("cannot read `{}`: {cause}", display_name(path)));
    let bytes = read_bounded(path).map_err(|error| refuse(error.to_string()))?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        refuse(format!("line {} is not UTF-8", valid.split(|&byte| byte == b'\n').count()))
    })
}

/// What a program is to read, which is nothing without a file.
pub fn for_program(path: Option<&Path>) -> Result<Vec<u8>> {
    let refuse = |path, error| Error::input(format_args!("cannot read `{}`: {error}", display_name(path)));
    path.map_or(Ok(Vec::new()), |path| read_bounded(path).map_err(|error| refuse(path, error)))
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_MIB << 20);
    match source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        true => Err(io::Error::other(format!("it is larger than the limit of {MAX_FILE_MIB} MiB"))),
        false => Ok(bytes),
    }
}

/// The text without a byte-order mark, a shebang or carriage returns. Every line keeps its number.
pub fn normalised(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let text = if text.starts_with("#!") { text.find(['\r', '\n']).map_or("", |end| &text[end..]) } else { text };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

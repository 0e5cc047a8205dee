//! Why a compilation stopped, sorted by whose fault it is.

use std::fmt::Display;

use silo_ir::Diagnostic;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is wrong, or a file or tool cannot be used.
    #[error("{}", .0.iter().map(|diagnostic| &*diagnostic.message).collect::<Vec<_>>().join("\n"))]
    Input(Vec<Diagnostic>),
    /// The request makes no sense, whatever the files hold.
    #[error("{0}")]
    Usage(String),
    /// A bug in Silo.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    /// An error in the input that has no place in a source file.
    pub fn input(message: impl Display) -> Self {
        Self::Input(vec![Diagnostic::error(None, message.to_string())])
    }

    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Input(diagnostics)
    }
}

impl From<silo_opt::BrokenPass> for Error {
    fn from(broken: silo_opt::BrokenPass) -> Self {
        Self::Internal(broken.to_string())
    }
}

impl From<silo_codegen::Error> for Error {
    fn from(error: silo_codegen::Error) -> Self {
        match error {
            silo_codegen::Error::Internal(_) => Self::Internal(error.to_string()),
            _ => Self::input(error),
        }
    }
}

//! The syntax tree as text.

use super::ast::File;

pub fn dump(files: &[File<'_>]) -> String {
    files.iter().map(|file| format!("{:#?}\n", file.statements)).collect()
}

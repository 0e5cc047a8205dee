//! What the reports have in common. A user's text goes into a page or a spreadsheet only through here.

pub mod html;
mod table;

pub use table::{Cell, Table};

/// A count with its thousands set apart.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

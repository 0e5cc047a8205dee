//! The printed lines of a function, tied to its blocks and its source.

use silo_ir::{Block, Function, Location, Symbol};

use super::origin;
use crate::report::html::escape;

pub struct Listing {
    pub lines: Vec<Line>,
}

pub struct Line {
    pub block: Block,
    /// Each block has one such line, and then one for each instruction.
    pub is_label: bool,
    /// Without its location.
    pub text: String,
    source: Option<(Symbol, u32)>,
}

impl Listing {
    /// `printed` is the text of `func`.
    pub fn new(func: &Function, printed: &str) -> Self {
        let mut texts = printed.lines().skip_while(|line| !line.ends_with('{')).skip(1).filter(|line| !line.is_empty());
        let mut lines = Vec::new();
        for &block in &func.block_order {
            for inst in std::iter::once(None).chain(func.insts(block).map(Some)) {
                let location = inst.and_then(|inst| func[inst].location);
                let text = texts.next().unwrap_or_default();
                let text =
                    text.rsplit_once(", loc ").filter(|(_, rest)| is_location(rest)).map_or(text, |(text, _)| text);
                let source = location.and_then(Location::in_user_code).map(|location| (location.file, location.line));
                lines.push(Line { block, is_label: inst.is_none(), text: text.to_owned(), source });
            }
        }
        Self { lines }
    }

    pub fn label(&self, block: Block) -> &str {
        let line = self.lines.iter().find(|line| line.block == block);
        line.and_then(|line| line.text.split(['(', ':']).next()).unwrap_or_default()
    }
}

fn is_location(text: &str) -> bool {
    text == "none" || text.starts_with('"') && text.ends_with(|last: char| last.is_ascii_digit())
}

/// Whether a word names a value or a block.
fn is_name(word: &str) -> bool {
    word.starts_with('%') || word.strip_prefix("bb").is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Line {
    /// The text in pieces, each of which is a word or what lies between two.
    fn pieces(&self) -> impl Iterator<Item = &str> {
        let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '%' | '_');
        let mut rest = self.text.as_str();
        std::iter::from_fn(move || {
            let starts_word = is_word(rest.chars().next()?);
            let piece;
            (piece, rest) = rest.split_at(rest.find(|letter| is_word(letter) != starts_word).unwrap_or(rest.len()));
            Some(piece)
        })
    }

    /// The text without the names, which shift whenever an earlier line goes.
    pub fn shape(&self) -> String {
        self.pieces().filter(|piece| !is_name(piece)).collect()
    }

    pub fn html(&self, is_new: bool) -> String {
        const COUNTING: [&str; 6] =
            ["copy_value", "destroy_value", "strong_retain", "strong_release", "retain_value", "release_value"];
        let piece = |piece: &str| match escape(piece) {
            name if is_name(piece) => format!("<a>{name}</a>"),
            word if COUNTING.contains(&piece) => format!("<em>{word}</em>"),
            other => other,
        };
        let class = [if self.is_label { "label" } else { "" }, if is_new { "new" } else { "" }].join(" ");
        format!(
            "<div class=\"{}\"{}>{}</div>",
            class.trim(),
            origin(self.source),
            self.pieces().map(piece).collect::<String>()
        )
    }
}

//! Reformats a file, keeping its comments and the order of its parts.
//!
//! Functions are printed afresh, and what lies between them stays as written. The printer gives one line for each
//! header, label, instruction and closing brace, and the parser notes where each of these began, so the comments can
//! be dealt out between the printed lines.

use rayon::prelude::*;

use super::lexer::{Lexed, lex};
use super::parse::{Extent, parse};
use super::print::{has_locations, print_located};
use crate::{Diagnostic, FileId, SourceMap, Span};

/// The file in its standard layout. It must parse, but need not verify.
pub fn format(sources: &SourceMap, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let lexed = lex(sources, file).map_err(|error| vec![error])?;
    let parsed = parse(&lexed)?;
    let (module, located) = (&parsed.module, has_locations(&parsed.module));
    let functions: Vec<_> = (parsed.extents.par_iter().enumerate())
        .map(|(index, extent)| with_comments(&lexed, extent, &print_located(module, &module.functions[index], located)))
        .collect();

    let mut out = String::with_capacity(lexed.text.len());
    let mut copied = 0;
    for (extent, function) in parsed.extents.iter().zip(functions) {
        copy_tidily(&lexed.text[copied..extent.lines[0] as usize], &mut out);
        start_line(&mut out);
        out += &function;
        copied = extent.end as usize;
    }
    copy_tidily(&lexed.text[copied..], &mut out);
    out.truncate(out.trim_end().len());
    start_line(&mut out);
    Ok(out)
}

fn start_line(out: &mut String) {
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
}

/// Copies text without spaces at the ends of lines, and with no two blank lines together.
fn copy_tidily(text: &str, out: &mut String) {
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 && !out.is_empty() && !out.ends_with("\n\n") {
            out.push('\n');
        }
        out.push_str(line.trim_end());
    }
}

fn with_comments(lexed: &Lexed<'_>, extent: &Extent, printed: &str) -> String {
    let first = lexed.comments.partition_point(|comment| comment.start < extent.lines[0]);
    let mut comments = lexed.comments[first..].iter().copied().peekable();
    let mut out = String::with_capacity(printed.len());
    let mut lines = printed.lines().filter(|line| !line.is_empty()).zip(&extent.lines).enumerate().peekable();
    while let Some((index, (line, &start))) = lines.next() {
        let is_instruction = line.starts_with(' ');
        let is_later_label = index > 1 && !is_instruction && line != "}";
        let mut needs_gap = is_later_label;
        let mut begin = |out: &mut String, start| {
            start_line(out);
            if std::mem::take(&mut needs_gap) || index > 1 && line_breaks_before(lexed, start) > 1 {
                out.push('\n');
            }
        };
        while let Some(comment) = comments.next_if(|comment| comment.start < start) {
            begin(&mut out, comment.start);
            out += if is_instruction || is_indented(lexed, comment) { "  " } else { "" };
            out += lexed.sources.text(comment).trim_end();
        }
        begin(&mut out, start);
        out += line;

        let limit = lines.peek().map_or(extent.end, |(_, (_, next))| **next);
        let trails = |comment: &Span| comment.start < limit && line_breaks_before(lexed, comment.start) == 0;
        let mut is_open = true;
        while let Some(comment) = comments.next_if(|comment| is_open && trails(comment)) {
            let text = lexed.sources.text(comment).trim_end();
            out.extend([if is_instruction { "  " } else { " " }, text]);
            is_open = !text.starts_with("//");
        }
    }
    out
}

fn line_breaks_before(lexed: &Lexed<'_>, offset: u32) -> usize {
    let space = lexed.text[..offset as usize].bytes().rev().take_while(u8::is_ascii_whitespace);
    space.filter(|&byte| byte == b'\n').count()
}

fn is_indented(lexed: &Lexed<'_>, comment: Span) -> bool {
    !lexed.text[..comment.start as usize].ends_with('\n')
}

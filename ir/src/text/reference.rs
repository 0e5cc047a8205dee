//! Writes `docs/instructions.md` from the declarations of the instructions and the builtins.

use std::fmt::Write;

use super::fields::Syntax;
use super::keywords::flag_words;
use super::template::{FORMS, Form, Piece, Style, fields};
use crate::{BuiltinOp, BuiltinShape, Effects, Produces, Role};

const INTRODUCTION: &str = "\
# Instructions

This page is generated from `ir/src/instruction/`. After a change there, run `UPDATE_DOCS=1 cargo test -p silo-ir`.
[sil.md](sil.md) describes the rest of the text form.

A part in `‹ ›` and a flag in `[ ]` may be left out, and `…` repeats. An operand may be followed by its type, as in
`%value : $T`, except for a callee, the source of a store or a copy, the condition of `cond_br`, a token and the
targets of `select_enum`. An instruction marked \"Silo's\" is not in Swift's SIL.

Each entry says what the instruction does to its operands in ownership SSA, where that is more than reading them, and
the ownership of a result whose type is not trivial. A forwarded result has the ownership of the forwarded operands.
";

/// The instruction reference, in Markdown.
pub fn instruction_reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    FORMS.iter().for_each(|form| page += &entry(form));
    page += "\n## Builtins\n\n| name | type | effects | notes |\n| --- | --- | --- | --- |\n";
    for op in BuiltinOp::ALL {
        let (shape, notes) = (signature(op.shape()), prose(op.documentation()));
        _ = writeln!(page, "| `{}` | {shape} | {} | {notes} |", op.name(), effects(op.effects()));
    }
    page
}

fn entry(form: &Form) -> String {
    let declaration = form.blank.declaration();
    let roles = form.field_names.iter().zip(declaration.roles);
    let mut facts: Vec<_> = roles.filter_map(|(name, &role)| Some(format!("{} `{name}`.", verb(role)?))).collect();
    if declaration.produces != Produces::Nothing {
        facts.push(format!("Result: {}.", format!("{:?}", declaration.produces).to_lowercase()));
    }
    if !declaration.effects.is_empty() {
        facts.push(format!("Effects: {}.", effects(declaration.effects)));
    }
    let syntax = format!("{} {}", declaration.name, syntax(&form.pieces, form, &fields(&form.blank)));
    let (name, documentation) = (declaration.name, prose(declaration.documentation));
    format!("\n### {name}\n\n`{}`\n\n{documentation}\n{}\n", syntax.trim_end(), facts.join(" "))
}

fn syntax(pieces: &[Piece], form: &Form, fields: &[&dyn Syntax]) -> String {
    let field = |index: usize, style| fields[index].describe(form.field_names[index], style);
    let piece = |piece: &Piece| match piece {
        Piece::Literal(text, _) => (*text).to_owned(),
        Piece::Field(index, style) => field(*index, *style),
        Piece::Flags { fields, .. } => fields.iter().map(|&at| format!("[{}] ", field(at, Style::Plain))).collect(),
        Piece::Optional(inner) => format!("‹{}›", syntax(inner, form, fields)),
    };
    pieces.iter().map(piece).collect()
}

fn verb(role: Role) -> Option<&'static str> {
    Some(match role {
        Role::Reads => return None,
        Role::Names => "Only names",
        Role::Consumes => "Consumes",
        Role::Forwards => "Forwards",
        Role::Projects => "Projects from a guaranteed",
        Role::PointsInto => "Points into",
        Role::Borrows => "Borrows",
        Role::EndsBorrow => "Ends the borrow of",
        Role::Escapes => "Lets escape the bits of",
        Role::Called => "Calls",
        Role::Passed => "Follows the callee's conventions for",
        Role::Captured => "Captures",
        Role::Returned => "Follows the result's convention for",
        Role::Branches => "Passes the arguments of",
    })
}

fn signature(shape: BuiltinShape) -> &'static str {
    match shape {
        BuiltinShape::Unary => "`(T) -> T`",
        BuiltinShape::Binary => "`(T, T) -> T`",
        BuiltinShape::Comparison => "`(T, T) -> Int1`",
        BuiltinShape::Overflowing => "`(T, T) -> (T, Int1)`",
        BuiltinShape::Conversion => "`(T) -> U`",
        BuiltinShape::TypeQuery => "`<T>() -> Int`",
        BuiltinShape::Special => "see notes",
    }
}

fn effects(effects: Effects) -> String {
    flag_words(effects).collect::<Vec<_>>().join(", ")
}

/// A doc comment as one line, without its links to Rust items.
fn prose(lines: &[&str]) -> String {
    let mut text = lines.concat().trim().replace("[`", "`");
    while let Some(start) = text.find("](crate::") {
        let end = text[start..].find(')').map_or(text.len(), |length| start + length + 1);
        text.replace_range(start..end, "");
    }
    text
}

//! The syntax in an instruction's declaration, compiled into pieces for the parser and the printer to follow.
//!
//! | in a template | means |
//! | --- | --- |
//! | `{field}`, `{field:style}` | a field, spelled as its type and [`Style`] say |
//! | `[a b]` | fields that are written as bracketed flags, in any order |
//! | `[attributes]` | where the instruction's `Attributes` go, if not straight after its name |
//! | `<…>` | a part that may be left out, and that is printed unless its field is empty |
//! | anything else | itself |

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::fields::Syntax;
use crate::instruction::set::with_instructions;
use crate::{Function, Instruction, Type};

/// Chooses among the spellings of a field's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    /// An operand without its type.
    Bare,
    /// Only the type of an operand.
    Type,
    /// Only the ownership of an operand.
    Ownership,
    /// An operand of a checked cast: `T in %0 : $T`.
    Cast,
    /// A type as Swift source spells it, without `$`.
    Formal,
    /// A type that is written as the address of one.
    Address,
    /// A tuple's type, which is left out if the operands imply it; or those operands.
    Implied,
    /// An index that is written as the name of a field.
    Field,
    /// An index that is written as the name of a case.
    Case,
    /// A symbol that is text, not a name.
    Quoted,
    /// `mutable_access` or `immutable_access`.
    Access,
}

#[derive(Debug)]
pub(super) enum Piece {
    /// Text to print, and the tokens that it is made of.
    Literal(&'static str, Vec<&'static str>),
    Field(usize, Style),
    Flags {
        fields: Vec<usize>,
        attributes: bool,
    },
    Optional(Vec<Piece>),
}

/// How one instruction is written.
pub(super) struct Form {
    pub field_names: &'static [&'static str],
    /// The instruction with nothing in its fields.
    pub blank: Instruction,
    /// What follows the name.
    pub pieces: Vec<Piece>,
}

macro_rules! define_forms {
    ($(
        $(#[doc = $doc:literal])+
        $variant:ident $syntax:literal { $($field:ident: $ty:ty $(= $role:ident)?),* } -> $produces:ident [$($effect:ident)*]
            $(= $source:ident)?;
    )*) => {
        pub(super) static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| vec![$(
            Form::new($syntax, &[$(stringify!($field)),*], Instruction::$variant { $($field: Syntax::blank()),* }),
        )*]);

        pub(super) fn form_of(instruction: &Instruction) -> &'static Form {
            enum Row { $($variant),* }
            &FORMS[match instruction { $(Instruction::$variant { .. } => Row::$variant,)* } as usize]
        }

        pub(super) fn fields(instruction: &Instruction) -> SmallVec<[&dyn Syntax; 6]> {
            match instruction { $(Instruction::$variant { $($field),* } => smallvec![$($field as &dyn Syntax),*],)* }
        }

        pub(super) fn fields_mut(instruction: &mut Instruction) -> SmallVec<[&mut dyn Syntax; 6]> {
            match instruction {
                $(Instruction::$variant { $($field),* } => smallvec![$($field as &mut dyn Syntax),*],)*
            }
        }
    };
}
with_instructions!(define_forms);

pub(super) fn form_named(name: &str) -> Option<&'static Form> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Form>> =
        LazyLock::new(|| FORMS.iter().map(|form| (form.blank.declaration().name, form)).collect());
    BY_NAME.get(name).copied()
}

/// The type that an instruction's fields and cases belong to: that of its first field, or what that points to.
pub(super) fn subject(instruction: &Instruction, func: &Function) -> Option<Type> {
    let ty = fields(instruction).first()?.ty(func)?;
    Some(ty.pointee().unwrap_or(ty))
}

impl Form {
    fn new(syntax: &'static str, field_names: &'static [&'static str], blank: Instruction) -> Self {
        let template = syntax[blank.declaration().name.len()..].trim_start();
        let mut pieces = compile(template, field_names);
        if !template.contains("[attributes]") {
            match pieces.first_mut() {
                Some(Piece::Flags { attributes, .. }) => *attributes = true,
                _ => pieces.insert(0, Piece::Flags { fields: Vec::new(), attributes: true }),
            }
        }
        Self { field_names, blank, pieces }
    }
}

/// A fault in a template is a fault in Silo, and panics on the first use of any.
fn compile(mut template: &'static str, field_names: &[&str]) -> Vec<Piece> {
    let index = |name: &str| field_names.iter().position(|&field| field == name).expect("the template names a field");
    let mut pieces = Vec::new();
    while !template.is_empty() {
        let enclosed = |close| template[1..].split_once(close).expect("the template's brackets match");
        let (piece, rest) = match template.as_bytes()[0] {
            b'{' => {
                let (field, rest) = enclosed('}');
                let (name, style) = field.split_once(':').unwrap_or((field, ""));
                (Piece::Field(index(name), style_named(style)), rest)
            }
            b'[' => {
                let (names, rest) = enclosed(']');
                let fields = names.split(' ').filter(|&name| name != "attributes").map(index).collect();
                // Each flag brings its own space.
                (Piece::Flags { fields, attributes: names == "attributes" }, rest.trim_start())
            }
            b'<' => {
                let (inner, rest) = enclosed('>');
                (Piece::Optional(compile(inner, field_names)), rest)
            }
            _ => {
                let (text, rest) = template.split_at(template.find(['{', '[', '<']).unwrap_or(template.len()));
                let words = text.split_whitespace();
                (Piece::Literal(text, words.flat_map(|word| word.split_inclusive(['(', ')', ','])).collect()), rest)
            }
        };
        pieces.push(piece);
        template = rest;
    }
    pieces
}

fn style_named(name: &str) -> Style {
    match name {
        "" => Style::Plain,
        "bare" => Style::Bare,
        "type" => Style::Type,
        "ownership" => Style::Ownership,
        "cast" => Style::Cast,
        "formal" => Style::Formal,
        "address" => Style::Address,
        "implied" => Style::Implied,
        "field" => Style::Field,
        "case" => Style::Case,
        "quoted" => Style::Quoted,
        "access" => Style::Access,
        _ => panic!("no style is named `{name}`"),
    }
}

//! Reads the blocks and instructions of one function.
//!
//! A value may be used above its definition, and without its type. So an operand first holds the index of a [`Slot`]
//! for its name, and `resolve` later puts the value in its place.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parse;
use super::cursor::Parser;
use super::reborrows::infer_reborrows;
use super::resolve::{Claim, Draft, Meaning, Slot, Unresolved};
use super::signatures::thin_unless_marked;
use crate::Instruction::{ClassMethod, OpenMethod, WitnessMethod};
use crate::text::fields::Syntax;
use crate::text::keywords::flag_from_word;
use crate::text::lexer::{Kind, Token};
use crate::text::template::{Form, Piece, Style, fields_mut, form_named};
use crate::text::written::Spellings;
use crate::{
    Attributes, Block, Diagnostic, Function, Inst, InstData, Location, Module, Ownership, Symbol, Type, Value,
};

/// The words that start a debug variable's description.
const VARIABLE_WORDS: [&str; 5] = ["let", "var", "name", "argno", "implicit"];
/// The other words that may follow a comma at the end of an instruction.
const TRAILER_WORDS: [&str; 3] = ["loc", "scope", "forwarding"];

/// Inlining walks the chain of a location recursively.
const MAX_INLININGS: usize = 50_000;

pub(in crate::text) struct BodyParser<'a> {
    pub text: Parser<'a>,
    /// The type that the current instruction stated last.
    pub last_type: Option<Type>,
    module: &'a Module,
    func: Function,
    unresolved: Unresolved,
    slots: FxHashMap<&'a str, Value>,
    /// Each label's block, and where it was first used if it is not yet defined.
    labels: FxHashMap<&'a str, (Block, Option<Token>)>,
    order: Vec<Block>,
    lines: Vec<u32>,
}

pub(super) struct Body {
    pub func: Function,
    pub lines: Vec<u32>,
    pub spellings: Spellings,
}

impl<'a> BodyParser<'a> {
    pub(super) fn new(mut text: Parser<'a>, module: &'a Module, func: Function) -> Self {
        text.params = func.param_names.clone();
        let (unresolved, slots, labels, order, lines) = Default::default();
        Self { text, last_type: None, module, func, unresolved, slots, labels, order, lines }
    }

    pub(super) fn body(mut self) -> Parse<Body> {
        self.text.expect("{")?;
        while !self.text.at("}") || self.order.is_empty() {
            match self.order.last().copied() {
                _ if self.at_block_header() => self.block_header()?,
                Some(block) => self.instruction(block)?,
                None => {
                    // An entry block without parameters needs no label.
                    self.order.push(self.func.add_block());
                    self.lines.push(self.text.peek().start);
                }
            }
        }
        self.lines.push(self.text.peek().start);
        if let Some(token) = self.labels.values().filter_map(|label| label.1).min_by_key(|token| token.start) {
            let message = format!("no block is named `{}`", self.text.text(token));
            return Err(Diagnostic::error(self.text.span(token), message));
        }
        self.func.written.is_from_text = true;
        self.func.block_order = self.order;
        self.unresolved.resolve(&mut self.func, self.module)?;
        infer_reborrows(&mut self.func, self.module.dialect);
        Ok(Body { func: self.func, lines: self.lines, spellings: self.text.spellings })
    }

    fn at_block_header(&mut self) -> bool {
        if self.text.peek().kind != Kind::Word {
            return false;
        }
        self.text.position += 1;
        let parameters = if self.text.at("(") { self.text.group_length() } else { 0 };
        self.text.position -= 1;
        self.text.text_ahead(1 + parameters) == ":"
    }

    fn block_header(&mut self) -> Parse<()> {
        let token = self.text.peek();
        let (block, name) = (self.label()?, self.text.text(token));
        if self.func.written.blocks[block].replace(Symbol::new(name)).is_some() {
            return Err(self.text.error(token, format!("two blocks are named `{name}`")));
        }
        self.labels.insert(name, (block, None));
        self.order.push(block);
        self.lines.push(token.start);
        if self.text.eat("(") {
            while !self.text.eat(")") {
                if !self.func.params(block).is_empty() {
                    self.text.expect(",")?;
                }
                self.block_param(block)?;
            }
        }
        self.text.expect(":")
    }

    fn block_param(&mut self, block: Block) -> Parse<()> {
        let name = self.value_name()?;
        self.text.expect(":")?;
        let is_reborrow = self.text.eat("@reborrow");
        let ownership =
            self.text.keyword().unwrap_or(if is_reborrow { Ownership::Guaranteed } else { Ownership::None });
        let ty = self.bounded_type()?;
        let param = self.func.add_param(block, ty, ownership.for_type(ty, &self.func, &self.module.declarations));
        self.func[param].is_reborrow = is_reborrow && self.func[param].ownership == Ownership::Guaranteed;
        let slot = self.define(name, Meaning::Value(param))?;
        self.func.written.values[param] = Some(self.unresolved.slot(slot).name);
        Ok(())
    }

    fn instruction(&mut self, block: Block) -> Parse<()> {
        let first = self.text.peek();
        let results = self.result_names()?;
        let keyword = self.text.peek();
        if let (&[result], true) = (&results[..], self.text.at("borrowed")) {
            return self.borrowed_from(result);
        }
        let name = self.text.word_as("an instruction", |name| (keyword.kind == Kind::Word).then_some(name))?;
        let form =
            form_named(name).ok_or_else(|| self.text.unsupported(keyword, format!("the instruction `{name}`")))?;

        let mut data = InstData::new(form.blank.clone(), Some(self.text.lexed.sources.location(self.text.span(first))));
        self.pieces(&form.pieces, form, &mut fields_mut(&mut data.instruction), &mut data.attributes)?;
        if let ClassMethod { ty, .. } | WitnessMethod { ty, .. } | OpenMethod { ty, .. } = &mut data.instruction {
            *ty = ty.as_function().map_or(*ty, |signature| thin_unless_marked(signature.clone()));
        }
        let inst = self.func.create_inst(data);
        self.func.insert(inst, block, None);
        let forwarding = self.trailers(inst)?;
        let results = results.into_iter().map(|name| self.define(name, Meaning::Result(inst))).collect::<Parse<_>>()?;
        self.unresolved.drafts.push(Draft { results, forwarding, span: self.text.span_from(first) });
        self.lines.push(first.start);
        Ok(())
    }

    /// `%a =`, `(%a, %b) =` or nothing.
    fn result_names(&mut self) -> Parse<SmallVec<[Token; 2]>> {
        let mut names = SmallVec::new();
        if self.text.peek().kind == Kind::Value {
            names.push(self.text.advance());
        } else if self.text.eat("(") {
            while !self.text.eat(")") {
                names.push(self.value_name()?);
                self.text.eat(",");
            }
        } else {
            return Ok(names);
        }
        self.text.expect("=").map(|()| names)
    }

    /// Newer SIL's `borrowed %phi from (%owners…)`, which is another name for the block parameter.
    fn borrowed_from(&mut self, result: Token) -> Parse<()> {
        self.text.advance();
        let phi = self.operand()?;
        self.text.expect("from")?;
        self.text.expect("(")?;
        crate::ValueList::new().parse(self, Style::Plain)?;
        self.text.expect(")")?;
        if self.text.at(",") {
            self.text.skip_line();
        }
        let meaning @ Meaning::Value(_) = self.unresolved.slot(phi).meaning else {
            return Err(self.text.error(result, "`borrowed` must follow the block parameter that it names"));
        };
        self.define(result, meaning).map(drop)
    }

    fn pieces(
        &mut self,
        pieces: &[Piece],
        form: &Form,
        fields: &mut [&mut dyn Syntax],
        attributes: &mut Attributes,
    ) -> Parse<()> {
        for piece in pieces {
            match piece {
                Piece::Literal(_, tokens) => tokens.iter().try_for_each(|token| self.text.expect(token))?,
                Piece::Field(index, style) => fields[*index].parse(self, *style)?,
                Piece::Flags { fields: flags, attributes: takes_attributes } => {
                    while self.text.eat("[") {
                        self.flag(flags, form, fields, takes_attributes.then_some(&mut *attributes))?;
                        self.text.expect("]")?;
                    }
                }
                Piece::Optional(inner) => {
                    if matches!(&inner[0], Piece::Literal(_, tokens) if self.text.at_all(tokens)) && !self.at_trailer()
                    {
                        self.pieces(inner, form, fields, attributes)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn flag(
        &mut self,
        flags: &[usize],
        form: &Form,
        fields: &mut [&mut dyn Syntax],
        attributes: Option<&mut Attributes>,
    ) -> Parse<()> {
        for &index in flags {
            if fields[index].parse_flag(self, form.field_names[index])? {
                return Ok(());
            }
        }
        let token = self.text.advance();
        let word = self.text.text(token);
        let Some((attributes, flag)) = attributes.zip(flag_from_word::<Attributes>(word)) else {
            return Err(self.text.unsupported(token, format!("`[{word}]` on `{}`", form.blank.declaration().name)));
        };
        *attributes |= flag;
        Ok(())
    }

    fn at_trailer(&self) -> bool {
        let word = self.text.text_ahead(1);
        self.text.at(",") && (TRAILER_WORDS.contains(&word) || VARIABLE_WORDS.contains(&word))
    }

    /// Reads what may follow any instruction, and gives the ownership that it is said to forward.
    fn trailers(&mut self, inst: Inst) -> Parse<Option<Ownership>> {
        let mut forwarding = None;
        while self.text.eat(",") {
            let start = self.text.position;
            let token = self.text.advance();
            match self.text.text(token) {
                "loc" => self.func[inst].location = self.location()?,
                "scope" => _ = self.text.index()?,
                "forwarding" => {
                    self.text.expect(":")?;
                    forwarding = Some(self.text.keyword().ok_or_else(|| self.text.expected("an ownership"))?);
                }
                word if VARIABLE_WORDS.contains(&word) => {
                    match word {
                        "name" => _ = self.text.string()?,
                        "argno" => _ = self.text.index()?,
                        _ => {}
                    }
                    self.func.written.variables.entry(inst).or_default().extend([", ", &self.text.line_from(start)]);
                }
                word => return Err(self.text.unsupported(token, format_args!("`, {word}` after an instruction"))),
            }
        }
        Ok(forwarding)
    }

    /// `none`, or `"file":line:column`, followed by `in` and each call that it was inlined at.
    fn location(&mut self) -> Parse<Option<Location>> {
        if self.text.eat("none") {
            return Ok(None);
        }
        self.text.eat("*");
        let mut chain = SmallVec::<[Location; 4]>::new();
        while chain.is_empty() || self.text.eat("in") {
            if chain.len() == MAX_INLININGS {
                let message = format!("this location has more links than the limit of {MAX_INLININGS}");
                return Err(self.text.error(self.text.peek(), message));
            }
            let file = self.text.string()?;
            let mut number = || self.text.expect(":").and_then(|()| self.text.index());
            chain.push(Location::new(file, number()?, number()?));
        }
        Ok(chain.into_iter().rev().reduce(|call, inner| inner.inlined_into(call)))
    }

    fn value_name(&mut self) -> Parse<Token> {
        if self.text.peek().kind == Kind::Value { Ok(self.text.advance()) } else { Err(self.text.expected("a value")) }
    }

    fn slot_named(&mut self, token: Token) -> Value {
        let name = self.text.text(token);
        let new = || Slot { name: Symbol::new(&name[1..]), span: self.text.span(token), meaning: Meaning::Unknown };
        *self.slots.entry(name).or_insert_with(|| self.unresolved.add(new()))
    }

    fn define(&mut self, token: Token, meaning: Meaning) -> Parse<Value> {
        let index = self.slot_named(token);
        let (span, slot) = (self.text.span(token), self.unresolved.slot(index));
        if !matches!(slot.meaning, Meaning::Unknown) {
            let error = Diagnostic::error(span, format!("`%{}` is defined twice", slot.name));
            return Err(error.with_note(slot.span, "it was first defined here"));
        }
        (slot.span, slot.meaning) = (span, meaning);
        Ok(index)
    }

    pub fn at_value(&self) -> bool {
        self.text.peek().kind == Kind::Value || self.text.at("undef")
    }

    /// A value without its type.
    pub fn value(&mut self) -> Parse<Value> {
        let span = self.text.span(self.text.peek());
        if self.text.eat("undef") {
            return Ok(self.unresolved.add(Slot { name: Symbol::blank(), span, meaning: Meaning::Undef(None) }));
        }
        self.value_name().map(|token| self.slot_named(token))
    }

    /// A value, with or without its type.
    pub fn operand(&mut self) -> Parse<Value> {
        let value = self.value()?;
        if self.text.eat(":") {
            self.annotate(value)?;
        }
        Ok(value)
    }

    /// Reads the type that a value is said to have.
    pub fn annotate(&mut self, value: Value) -> Parse<()> {
        let first = self.text.peek();
        if let Meaning::Undef(_) = self.unresolved.slot(value).meaning {
            self.unresolved.slot(value).meaning = Meaning::Undef(Some(self.bounded_type()?));
        } else {
            let ty = self.text.sil_type()?;
            self.unresolved.claims.push((Claim::HasType(value, ty), self.text.span_from(first)));
        }
        Ok(())
    }

    /// The type of a value that no instruction makes.
    fn bounded_type(&mut self) -> Parse<Type> {
        let (first, ty) = (self.text.peek(), self.text.sil_type()?);
        let checked = self.unresolved.scale.check(ty, &self.module.declarations);
        checked.map(|()| ty).map_err(|excess| excess.at(self.text.span_from(first)))
    }

    pub fn label(&mut self) -> Parse<Block> {
        let token = self.text.peek();
        let name = self.text.word_as("a block's label", |name| (token.kind == Kind::Word).then_some(name))?;
        Ok(self.labels.entry(name).or_insert_with(|| (self.func.add_block(), Some(token))).0)
    }

    /// The index of `#Type.field` or `#Enum.case!enumelt`.
    pub fn member(&mut self, style: Style) -> Parse<u32> {
        let first = self.text.peek();
        let (owner, name) = self.text.member_path()?;
        let owner = owner.ok_or_else(|| self.text.error(first, "a member is written `#Type.name`"))?;
        let (ty, declarations) = (Type::nominal(owner, []), &self.module.declarations);
        let (what, index) = if style == Style::Case {
            self.text.eat_all(&["!", "enumelt"]);
            ("case", declarations.cases(ty).and_then(|cases| cases.iter().position(|case| case.name == name)))
        } else {
            ("field", declarations.fields(ty).and_then(|fields| fields.iter().position(|field| field.name == name)))
        };
        let index = index.ok_or_else(|| self.text.error(first, format!("`{owner}` has no {what} named `{name}`")))?;
        let inst = Inst::from_u32(self.func.inst_capacity() as u32);
        self.unresolved.claims.push((Claim::WorksOn(inst, owner), self.text.span_from(first)));
        Ok(index as u32)
    }
}

//! Writes blocks and instructions.

use super::{Printer, is_shown};
use crate::text::Names;
use crate::text::fields::Syntax;
use crate::text::keywords::{Keyword, flag_words};
use crate::text::template::{Form, Piece, Style, fields, form_of, subject};
use crate::{Block, Function, Inst, InstData, Ownership, Produces, Type, Value};

pub(in crate::text) struct BodyPrinter<'a> {
    pub text: Printer<'a>,
    pub func: &'a Function,
    names: Names,
    current: Option<&'a InstData>,
}

impl<'a> BodyPrinter<'a> {
    pub(super) fn new(mut text: Printer<'a>, func: &'a Function, names: Names) -> Self {
        text.name_params(&func.param_names[..func.param_names.len().min(func.signature().generics.count as usize)]);
        Self { text, func, names, current: None }
    }

    pub(super) fn body(&mut self, located: bool) {
        let func = self.func;
        self.text.put(" {");
        for &block in &func.block_order {
            self.text.put("\n");
            self.block_header(block);
            for inst in func.insts(block) {
                self.text.put("  ");
                self.instruction(inst);
                match func[inst].location {
                    Some(location) if is_shown(self.text.module, location) => self.text.location(location),
                    None if located && !self.text.is_swift() => self.text.put(", loc none"),
                    _ => {}
                }
                self.text.put("\n");
            }
        }
        self.text.put("}");
    }

    fn block_header(&mut self, block: Block) {
        self.label(block);
        let params = self.func.params(block);
        for (index, &param) in params.iter().enumerate() {
            self.text.put(if index == 0 { "(" } else { ", " });
            self.value(param);
            self.text.put(" : ");
            let data = self.func[param];
            if data.is_reborrow && !self.text.is_swift() {
                self.text.put("@reborrow ");
            } else if data.ownership != Ownership::None {
                self.text.keyword(data.ownership);
            }
            self.text.sil_type(data.ty);
        }
        self.text.put(if params.is_empty() { ":\n" } else { "):\n" });
    }

    pub(super) fn instruction(&mut self, inst: Inst) {
        let data = &self.func[inst];
        self.current = Some(data);
        self.results(&data.results);
        self.text.out.extend([data.instruction.declaration().name, " "]);
        let form = form_of(&data.instruction);
        self.pieces(&form.pieces, form, &fields(&data.instruction));
        self.text.out.truncate(self.text.out.trim_end_matches(' ').len());
        if let Some(ownership) = self.unusual_forwarding(data) {
            self.text.out.extend([", forwarding: ", ownership.word().unwrap_or_default()]);
        }
        if let Some(variable) = self.func.written.variables.get(&inst) {
            self.text.put(variable);
        }
    }

    fn results(&mut self, results: &[Value]) {
        match *results {
            [only] if self.names.is_named(only) => self.value(only),
            [first, ..] if self.names.is_named(first) => {
                for (index, &result) in results.iter().enumerate() {
                    self.text.put(if index == 0 { "(" } else { ", " });
                    self.value(result);
                }
                self.text.put(")");
            }
            _ => return,
        }
        self.text.put(" = ");
    }

    fn pieces(&mut self, pieces: &[Piece], form: &Form, fields: &[&dyn Syntax]) {
        for piece in pieces {
            match piece {
                Piece::Literal(text, _) => self.text.put(text),
                Piece::Field(index, style) => fields[*index].print(self, *style),
                Piece::Flags { fields: flags, attributes } => {
                    for &index in flags.iter().filter(|&&index| fields[index].is_present()) {
                        self.text.put("[");
                        fields[index].print_flag(self, form.field_names[index]);
                        self.text.put("] ");
                    }
                    if *attributes && !self.current().attributes.is_empty() {
                        flag_words(self.current().attributes).for_each(|word| self.text.flag(&word));
                    }
                }
                Piece::Optional(inner) => {
                    if !inner.iter().any(|piece| matches!(piece, Piece::Field(at, _) if !fields[*at].is_present())) {
                        self.pieces(inner, form, fields);
                    }
                }
            }
        }
    }

    /// The ownership that an instruction forwards, if its operands would suggest another.
    fn unusual_forwarding(&self, data: &InstData) -> Option<Ownership> {
        let (func, instruction) = (self.func, &data.instruction);
        if instruction.declaration().produces == Produces::Forwarded {
            let (usual, declarations) = (instruction.forwarded_ownership(func), &self.text.module.declarations);
            let differs = |ty, ownership| ownership != usual && ownership != usual.for_type(ty, func, declarations);
            let results = data.results.iter().map(|&result| func[result]);
            return results.filter(|result| differs(result.ty, result.ownership)).map(|result| result.ownership).next();
        }
        // Silo takes the word of a successor's parameter, but Swift must be told.
        let passes_operand_on = instruction.is_terminator() && instruction.edges().next().is_none();
        if !self.text.is_swift() || !passes_operand_on || instruction.as_call().is_some() {
            return None;
        }
        let passed = instruction.successors().into_iter().flat_map(|block| func.params(block));
        let ownership = passed.map(|&param| func[param].ownership).find(|&found| found != Ownership::None);
        ownership.filter(|_| instruction.forwarded_ownership(func) == Ownership::None)
    }

    /// The instruction that is being printed.
    pub fn current(&self) -> &'a InstData {
        self.current.expect("fields are printed within an instruction")
    }

    pub fn subject(&self) -> Option<Type> {
        subject(&self.current().instruction, self.func)
    }

    /// Whether the current instruction's type is the plain tuple of its operands' types.
    pub fn implies_tuple_type(&self) -> bool {
        let types = self.current().instruction.operands().into_iter().map(|value| (None, self.func[value].ty));
        let elements = self.subject().and_then(Type::as_tuple);
        elements.is_some_and(|elements| elements.iter().map(|element| (element.label, element.ty)).eq(types))
    }

    pub fn value(&mut self, value: Value) {
        self.text.display(self.names.value(value));
    }

    /// A value with its type.
    pub fn operand(&mut self, value: Value) {
        self.value(value);
        self.text.put(" : ");
        self.text.sil_type(self.func[value].ty);
    }

    pub fn label(&mut self, block: Block) {
        self.text.display(self.names.block(block));
    }

    /// `#Type.field` or `#Enum.case!enumelt`.
    pub fn member(&mut self, index: u32, style: Style) {
        let declarations = &self.text.module.declarations;
        let found = self.subject().and_then(|ty| {
            let name = match style {
                Style::Case => declarations.cases(ty)?.get(index as usize)?.name,
                _ => declarations.fields(ty)?.get(index as usize)?.name,
            };
            Some((ty.as_nominal()?.0, name))
        });
        let Some((owner, name)) = found else { return self.text.display(format_args!("#<unknown>.{index}")) };
        self.text.put("#");
        self.text.type_name(owner);
        self.text.put(".");
        self.text.name(name);
        self.text.put(if style == Style::Case { "!enumelt" } else { "" });
    }
}

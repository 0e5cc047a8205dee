//! Writes modules as text. It never fails, so that it can show IR which is broken.

mod body;
mod declarations;
mod types;

use std::fmt::{Display, Write};

use rayon::prelude::*;

pub(super) use body::BodyPrinter;

use super::keywords::{Keyword, flag_words};
use super::lexer::{is_symbol, is_word, quote};
use super::{FORMAT_VERSION, Names};
use crate::{Dialect, Function, FunctionAttributes, Inst, Location, Method, Module, Stage, StaticWord, Symbol};

/// The whole module, which `parse` reads back. Comments are not part of a module: see [`format`](super::format()).
pub fn print(module: &Module) -> String {
    let mut printer = Printer::new(module);
    printer.preamble();
    let located = has_locations(module);
    let functions: Vec<_> = module.functions.values().collect();
    let functions: Vec<_> = functions.par_iter().map(|func| print_located(module, func, located)).collect();
    for function in functions {
        printer.out.extend(["\n", &function]);
    }
    module.written.tables.iter().for_each(|table| printer.out.extend(["\n", table, "\n"]));
    printer.out
}

/// One function, which need not be in the module.
pub fn print_function(module: &Module, func: &Function) -> String {
    print_located(module, func, false)
}

/// One instruction on one line, without its location.
pub fn print_instruction(module: &Module, func: &Function, inst: Inst) -> String {
    let mut printer = BodyPrinter::new(Printer::new(module), func, Names::of(func));
    printer.instruction(inst);
    printer.text.out
}

/// In a module that is `located`, an instruction without a location says so, or it would be given its own line.
pub(super) fn print_located(module: &Module, func: &Function, located: bool) -> String {
    let mut printer = BodyPrinter::new(Printer::new(module), func, Names::of(func));
    printer.text.header(func);
    if func.has_body() {
        printer.body(located);
    }
    printer.text.put("\n");
    printer.text.out
}

pub(super) fn has_locations(module: &Module) -> bool {
    let shows = |func: &Function, inst: Inst| func[inst].location.is_some_and(|location| is_shown(module, location));
    module.functions.values().any(|func| func.all_insts().any(|inst| shows(func, inst)))
}

fn is_shown(module: &Module, location: Location) -> bool {
    location.chain().any(|link| Some(link.file) != module.written.file)
}

pub(super) struct Printer<'a> {
    module: &'a Module,
    out: String,
    /// The names of the generic parameters in scope, where they have one that is safe to use.
    params: Vec<Option<Symbol>>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self { module, out: String::new(), params: Vec::new() }
    }

    pub fn is_swift(&self) -> bool {
        self.module.dialect == Dialect::Swift
    }

    pub fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn display(&mut self, item: impl Display) {
        write!(self.out, "{item}").expect("writing to a string cannot fail");
    }

    /// Separates the item at `index` from the one before it.
    pub fn comma(&mut self, index: usize) {
        if index > 0 {
            self.put(", ");
        }
    }

    pub fn quoted(&mut self, text: &str) {
        quote(text, &mut self.out);
    }

    /// `@name`
    pub fn symbol(&mut self, symbol: Symbol) {
        self.put("@");
        self.quoted_unless(is_symbol(symbol.as_str()), symbol);
    }

    /// The name of a field, a case, a label or a method.
    fn name(&mut self, name: Symbol) {
        self.quoted_unless(is_word(name.as_str()), name);
    }

    fn quoted_unless(&mut self, is_plain: bool, name: Symbol) {
        if is_plain { self.put(name.as_str()) } else { self.quoted(name.as_str()) }
    }

    /// `#Owner.selector`
    pub fn method(&mut self, method: Method) {
        self.put("#");
        self.type_name(method.owner);
        self.put(".");
        self.quoted_unless(self.is_swift() || is_word(method.selector.as_str()), method.selector);
        if let Some(formal) = self.module.written.spellings.methods.get(&method) {
            self.out.extend([" : ", formal]);
        }
    }

    fn preamble(&mut self) {
        let module = self.module;
        // Swift's lowered stage is a different thing from Silo's.
        let stage = if self.is_swift() { module.stage.min(Stage::Canonical) } else { module.stage };
        if !self.is_swift() {
            self.display(format_args!("silo_version {FORMAT_VERSION}\n"));
        }
        self.out.extend(["sil_stage ", stage.word().unwrap_or_default(), "\n"]);
        if self.is_swift() {
            module.written.declarations.iter().for_each(|text| self.out.extend(["\n", text, "\n"]));
        } else {
            self.declarations();
        }

        self.name_params(&[]);
        self.put(if module.globals.is_empty() { "" } else { "\n" });
        for (&name, global) in &module.globals {
            self.put("sil_global ");
            self.modifiers(name);
            self.put(if global.is_let { "[let] " } else { "" });
            self.symbol(name);
            self.put(" : ");
            self.sil_type(global.ty);
            for (index, &word) in global.initial.iter().enumerate() {
                self.put(if index == 0 { " = [" } else { ", " });
                match word {
                    StaticWord::Integer(value) => self.display(value),
                    StaticWord::Text(text) => self.quoted(text.as_str()),
                    StaticWord::Address(global) => self.symbol(global),
                    StaticWord::Metatype(instance) => self.sil_type(instance),
                }
            }
            self.put(if global.initial.is_empty() { "\n" } else { "]\n" });
        }
    }

    fn modifiers(&mut self, name: Symbol) {
        if let Some(modifiers) = self.module.written.modifiers.get(&name) {
            self.out.extend([modifiers, " "]);
        }
    }

    fn flag(&mut self, word: &str) {
        self.out.extend(["[", word, "] "]);
    }

    fn header(&mut self, func: &Function) {
        self.put("sil ");
        self.modifiers(func.name);
        let mut attributes = func.attributes;
        if self.is_swift() {
            attributes -= FunctionAttributes::COLD
                | FunctionAttributes::ERASED
                | FunctionAttributes::EXPORTED
                | FunctionAttributes::LAZY_INITIALISER
                | FunctionAttributes::RUNS_ONCE;
        }
        flag_words(attributes).for_each(|word| self.flag(&word));
        self.symbol(func.name);
        self.put(" : $");
        self.function_type(func.signature());
    }

    fn location(&mut self, location: Location) {
        // Swift has no syntax for the chain, short of its scopes.
        let length = if self.is_swift() { 1 } else { usize::MAX };
        for (index, link) in location.chain().take(length).enumerate() {
            self.put(if index == 0 { ", loc " } else { " in " });
            self.quoted(link.file.as_str());
            self.display(format_args!(":{}:{}", link.line, link.column));
        }
    }
}

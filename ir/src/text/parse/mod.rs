//! Reads a module in three steps: an outline of its type names, its top level, and then its bodies in parallel.

mod body;
mod cursor;
mod declarations;
mod limits;
mod outline;
mod reborrows;
mod resolve;
mod signatures;
mod tables;
mod types;

use rayon::prelude::*;

pub(super) use body::BodyParser;
use cursor::Parser;
use declarations::{DeclarationParser, Stated, add_stated};
use outline::{Outline, PRELUDE};

use super::FORMAT_VERSION;
use super::keywords::flag_from_word;
use super::lexer::{Lexed, Token};
use crate::{Diagnostic, Function, FunctionAttributes, Global, Module, Symbol};

pub(super) type Parse<T> = Result<T, Diagnostic>;

/// How deeply types and declarations may nest, so that no walk over them runs out of stack.
const MAX_DEPTH: u32 = 100;

const LINKAGES: [&str; 9] = [
    "public",
    "public_external",
    "non_abi",
    "package",
    "package_external",
    "hidden",
    "hidden_external",
    "shared",
    "private",
];

pub(super) struct Parsed {
    pub module: Module,
    /// One for each function, in the same order.
    pub extents: Vec<Extent>,
}

/// Where a function stands in the text, as byte offsets.
pub(super) struct Extent {
    /// Where its header, each label, each instruction and its closing brace start.
    pub lines: Vec<u32>,
    pub end: u32,
}

pub(super) fn parse(lexed: &Lexed<'_>) -> Result<Parsed, Vec<Diagnostic>> {
    let outline = Outline::of(lexed).map_err(|error| vec![error])?;
    let module = Module { dialect: outline.dialect, ..Module::default() };
    let parsed = Parsed { module, extents: Vec::new() };
    let mut top = TopLevel { text: Parser::new(lexed, &outline, 0), parsed, bodies: Vec::new(), stated: Vec::new() };
    top.items().map_err(|error| vec![error])?;

    let TopLevel { text, mut parsed, bodies, .. } = top;
    parsed.module.written.spellings = text.spellings;
    let module = &parsed.module;
    let read = |&(index, position): &(usize, usize)| {
        BodyParser::new(Parser::new(lexed, &outline, position), module, module.functions[index].clone()).body()
    };
    let mut errors = Vec::new();
    for (body, &(index, _)) in bodies.par_iter().map(read).collect::<Vec<_>>().into_iter().zip(&bodies) {
        match body {
            Ok(body) => {
                parsed.module.functions[index] = body.func;
                parsed.module.written.spellings.merge(body.spellings);
                parsed.extents[index].lines.extend(body.lines);
            }
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(parsed) } else { Err(errors) }
}

struct TopLevel<'a> {
    text: Parser<'a>,
    parsed: Parsed,
    /// The index of each function that has a body, and the position of that body.
    bodies: Vec<(usize, usize)>,
    stated: Vec<Stated>,
}

impl TopLevel<'_> {
    fn items(&mut self) -> Parse<()> {
        self.import_prelude();
        if self.text.eat("silo_version") {
            let first = self.text.peek();
            let version = self.text.index()?;
            if version != FORMAT_VERSION {
                let feature = format!("format version {version}; this Silo reads version {FORMAT_VERSION}");
                return Err(self.text.unsupported(first, feature));
            }
        }
        while !self.text.at_end() {
            self.item()?;
        }
        let module = &mut self.parsed.module;
        module.written.file = Some(self.text.lexed.sources.file(self.text.lexed.file).name);
        add_stated(std::mem::take(&mut self.stated), &mut module.declarations);
        limits::check_declarations(module, self.text.outline)
    }

    fn import_prelude(&mut self) {
        let Module { declarations, written, .. } = &mut self.parsed.module;
        written.imported = self.text.outline.imported.clone();
        for name in &written.imported {
            declarations.nominals.extend(PRELUDE.nominals.get(name).map(|found| (*name, found.clone())));
            declarations.protocols.extend(PRELUDE.protocols.get(name).map(|found| (*name, found.clone())));
        }
    }

    fn item(&mut self) -> Parse<()> {
        let (text, module) = (&mut self.text, &mut self.parsed.module);
        let first = text.peek();
        let word = text.peek_text();
        if word == "import" || word.starts_with("sil") {
            text.advance();
        }
        match word {
            "sil" => return self.function(first),
            "sil_global" => return self.global(),
            "sil_stage" => {
                module.stage = text.keyword().ok_or_else(|| text.expected("`raw`, `canonical` or `lowered`"))?;
                return Ok(());
            }
            // Locations say all that Silo needs.
            "sil_scope" => {
                text.skip_line();
                return Ok(());
            }
            "silo_version" => return Err(text.error(first, "`silo_version` must come first in the file")),
            "import" => _ = text.dotted_name()?,
            "sil_vtable" => text.vtable(module)?,
            "sil_witness_table" => text.witness_table(&mut module.declarations)?,
            _ if word.starts_with("sil") => return Err(text.unsupported(first, format_args!("`{word}`"))),
            _ => DeclarationParser { text, declarations: &mut module.declarations, stated: &mut self.stated }
                .top_level()?,
        }
        if text.is_swift() {
            let written = &mut module.written;
            let kept = if word.starts_with("sil") { &mut written.tables } else { &mut written.declarations };
            kept.push(text.source_from(first).into());
        }
        Ok(())
    }

    /// The modifiers and name of a function or global, up to its `:`. `take_flag` claims the flags that it knows.
    fn item_name(&mut self, take_flag: impl FnMut(&str) -> bool) -> Parse<Symbol> {
        let modifiers = self.text.item_modifiers(take_flag)?;
        let (first, module) = (self.text.peek(), &mut self.parsed.module);
        let name = self.text.symbol()?;
        if module.functions.contains_key(&name) || module.globals.contains_key(&name) {
            return Err(self.text.error(first, format!("`@{name}` is declared twice")));
        }
        if !modifiers.is_empty() {
            module.written.modifiers.insert(name, modifiers);
        }
        self.text.expect(":").map(|()| name)
    }

    fn global(&mut self) -> Parse<()> {
        let mut is_let = false;
        let name = self.item_name(|word| (word == "let").then(|| is_let = true).is_some())?;
        let ty = self.text.sil_type()?;
        let mut initial = Vec::new();
        if !self.text.is_swift() && self.text.eat_all(&["=", "["]) {
            self.text.list("]", |text| text.static_word().map(|word| initial.push(word)))?;
        } else if self.text.at("=") {
            return Err(self.text.unsupported(self.text.peek(), "a global with a static initialiser"));
        }
        self.parsed.module.globals.insert(name, Global { ty, is_let, initial });
        Ok(())
    }

    fn function(&mut self, first: Token) -> Parse<()> {
        let mut attributes = FunctionAttributes::empty();
        let name = self.item_name(|word| flag_from_word(word).map(|flag| attributes |= flag).is_some())?;
        self.text.expect("$")?;
        let (signature, param_names) = self.text.function_type(false)?;
        let mut func = Function::new(name, signatures::thin_unless_marked(signature), attributes);
        func.param_names = param_names;
        if self.text.at("{") {
            self.bodies.push((self.parsed.extents.len(), self.text.position));
            self.text.skip_body();
        }
        self.parsed.extents.push(Extent { lines: vec![first.start], end: self.text.span_from(first).end });
        self.parsed.module.add_function(func);
        Ok(())
    }
}

impl Parser<'_> {
    /// Reads a linkage and flags, and gives those that only Swift knows, as text.
    fn item_modifiers(&mut self, mut take_flag: impl FnMut(&str) -> bool) -> Parse<String> {
        let mut kept = Vec::new();
        if self.is_swift() && LINKAGES.contains(&self.peek_text()) {
            kept.push(self.peek_text().to_owned());
            self.advance();
        }
        while self.at("[") {
            let (first, start, word) = (self.peek(), self.position, self.text_ahead(1));
            self.skip_group();
            match take_flag(word) {
                true => {}
                false if self.is_swift() => kept.push(self.line_from(start)),
                false => return Err(self.unsupported(first, format_args!("the attribute `[{word}]`"))),
            }
        }
        Ok(kept.join(" "))
    }

    /// Skips a body by its braces alone, so that a stray parenthesis is reported where it stands.
    fn skip_body(&mut self) {
        let mut depth = 0;
        while !self.at_end() {
            let token = self.advance();
            match self.lexed.text.as_bytes()[token.start as usize] {
                b'{' => depth += 1,
                b'}' if depth == 1 => return,
                b'}' => depth -= 1,
                _ => {}
            }
        }
    }
}

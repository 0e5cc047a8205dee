//! Writes random Swift programs, which bring the front end and the library into the test.
//!
//! Types are random applications of those in `prelude.swift`, each of which has a `digest` to print. Code is written
//! from templates, in which each `$` and letter is a hole for something random: see [`Writer::fill`].

mod templates;

use fastrand::Rng;

use templates::{CONSTRUCTORS, Constructor, STATEMENTS};

/// One of the types of a program, with the positions of the earlier ones that are its arguments.
#[derive(Clone, Copy)]
struct Ty {
    constructor: &'static Constructor,
    args: [usize; 2],
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: usize,
    is_mutable: bool,
    /// An escaping closure cannot capture it.
    is_inout: bool,
}

struct Signature {
    /// Each type, with whether it is `inout`. Only the first may be.
    params: Vec<(usize, bool)>,
    result: usize,
}

/// `Int` is the first type.
const INT: usize = 0;

struct Writer {
    rng: Rng,
    types: Vec<Ty>,
    functions: Vec<Signature>,
    variables: Vec<Variable>,
    /// The templates that this program draws its statements from.
    statements: Vec<&'static str>,
    names: usize,
    /// How many more statements the current function may have, and how deeply an expression may still nest.
    fuel: u32,
    depth: u32,
    /// What the enclosing function returns, unless this is a closure or the top level.
    result: Option<usize>,
}

/// The program that a seed stands for.
pub fn generate(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let statements =
        STATEMENTS.iter().flat_map(|&it| std::iter::repeat_n(it, rng.usize(..3))).chain([STATEMENTS[0]]).collect();
    let mut types = vec![Ty { constructor: &CONSTRUCTORS[0], args: [INT; 2] }];
    for count in 1..rng.usize(4..9) {
        let constructor = &CONSTRUCTORS[rng.usize(1..CONSTRUCTORS.len())];
        types.push(Ty { constructor, args: [(); 2].map(|()| rng.usize(..count)) });
    }
    let (functions, variables) = Default::default();
    let mut writer = Writer { rng, types, functions, variables, statements, names: 0, fuel: 0, depth: 3, result: None };

    let mut program = include_str!("prelude.swift").to_owned();
    program.extend((0..writer.rng.usize(..3)).map(|_| writer.fill("var $N = $V\n", INT)));
    program.extend((0..writer.rng.usize(1..5)).map(|_| writer.function()));
    writer.fuel = 60;
    let body = writer.block(28);
    program + &indented(&format!("do {{\n{body}}}\n"))
}

fn indented(text: &str) -> String {
    let mut level = 0;
    let indent = |line: &str| {
        level -= usize::from(line.starts_with('}'));
        let indented = format!("{}{line}\n", "    ".repeat(level));
        level += usize::from(line.ends_with('{'));
        indented
    };
    text.lines().filter(|line| !line.is_empty()).map(indent).collect()
}

impl Writer {
    fn any_type(&mut self) -> usize {
        self.rng.usize(..self.types.len())
    }

    fn declare(&mut self, ty: usize, is_mutable: bool, is_inout: bool) -> String {
        self.names += 1;
        let name = format!("v{}", self.names);
        self.variables.push(Variable { name: name.clone(), ty, is_mutable, is_inout });
        name
    }

    /// It may call only earlier ones.
    fn function(&mut self) -> String {
        let (outer, result) = (self.variables.len(), self.any_type());
        let params: Vec<_> =
            (0..self.rng.usize(..4)).map(|index| (self.any_type(), index == 0 && self.rng.u8(..3) == 0)).collect();
        let declared = params.iter().map(|&(ty, is_inout)| {
            let mode = if is_inout { "inout " } else { "" };
            format!("_ {}: {mode}{}", self.declare(ty, is_inout, is_inout), self.fill("$T", ty))
        });
        let declared = declared.collect::<Vec<_>>().join(", ");
        let hint = if self.rng.bool() { "@inline(never) " } else { "" };
        (self.fuel, self.result) = (12, Some(result));
        let (statements, ending) = (self.statements(6), self.fill("return $e", result));
        let head = format!("{hint}func f{}({declared}) -> {}", self.functions.len(), self.fill("$T", result));
        (self.result, _) = (None, self.variables.drain(outer..));
        self.functions.push(Signature { params, result });
        indented(&format!("{head} {{\n{statements}{ending}\n}}\n"))
    }

    fn statements(&mut self, most: usize) -> String {
        let mut text = String::new();
        for _ in 0..self.rng.usize(most / 2..=most) {
            let Some(left) = self.fuel.checked_sub(1) else { break };
            self.fuel = left;
            text += &(self.statement() + "\n");
        }
        text
    }

    fn block(&mut self, most: usize) -> String {
        let outer = self.variables.len();
        let text = self.statements(most);
        self.variables.truncate(outer);
        text
    }

    /// One that suits any type, or one of those for a particular type.
    fn statement(&mut self) -> String {
        let ty = self.any_type();
        let own = self.rng.choice(self.types[ty].constructor.statements).filter(|_| self.rng.bool());
        let template = own.copied().or_else(|| self.rng.choice(&self.statements).copied()).unwrap_or_default();
        let lacks_place = template.contains("$p") && self.place(ty, true).is_none();
        if lacks_place || template.contains("$r") && self.result.is_none() {
            return self.fill("var $M = $e", ty);
        }
        self.fill(template, ty)
    }

    /// Writes a template for the type at `ty`. A variable is in scope from the end of the line that declares it.
    ///
    /// | hole | is filled with |
    /// | --- | --- |
    /// | `$T`, `$A`, `$B` | the type, and its two arguments |
    /// | `$e`, `$a`, `$b` | an expression of those |
    /// | `$i`, `$V`, `$r` | an expression of `Int`, of any type, and of the function's result |
    /// | `$p` | a place of the type that can be changed, the same throughout |
    /// | `$L`, `$M` | a new constant or variable of the type |
    /// | `$x`, `$y`, `$k` | a new constant of each argument, and of `Int` |
    /// | `$N` | a new variable of the type of the next `$V` |
    /// | `$v` | the latest of those |
    /// | `$n`, `$c`, `$s` | a small number, a condition, some statements |
    /// | `$E`, `$S` | an `Int` or some statements, within a closure that may escape |
    fn fill(&mut self, template: &str, ty: usize) -> String {
        let ([a, b], other) = (self.types[ty].args, self.any_type());
        let place = template.contains("$p").then(|| self.place(ty, true)).flatten().unwrap_or_default();
        let (mut text, mut latest, mut scopes) = (String::new(), String::new(), Vec::new());
        for line in template.replace("$s", "$s\n").replace("$S", "$S\n").split_inclusive('\n') {
            if line.starts_with('}') {
                self.variables.truncate(scopes.pop().unwrap_or(self.variables.len()));
            }
            let (mut pieces, mut declared) = (line.split('$'), Vec::new());
            text += pieces.next().unwrap_or_default();
            for (hole, rest) in pieces.map(|piece| piece.split_at(1)) {
                let chosen = |holes: &str, types: [usize; 6]| types[holes.find(hole).unwrap_or(0)];
                text += &match hole {
                    "T" | "A" | "B" => {
                        let ty = chosen("TAB", [ty, a, b, INT, INT, INT]);
                        self.fill(self.types[ty].constructor.spelling, ty)
                    }
                    "e" | "a" | "b" | "i" | "V" | "r" => {
                        self.expression(chosen("eabiVr", [ty, a, b, INT, other, self.result.unwrap_or(INT)]))
                    }
                    "L" | "M" | "x" | "y" | "k" | "N" => {
                        latest = self.declare(chosen("LMxykN", [ty, ty, a, b, INT, other]), "MN".contains(hole), false);
                        declared.extend(self.variables.pop());
                        latest.clone()
                    }
                    "p" => place.clone(),
                    "v" => latest.clone(),
                    "n" => self.rng.u8(..5).to_string(),
                    "c" => {
                        let comparison = self.rng.choice(["$i & 1 == 0", "$i < $i", "$i != $n", "$i >= 0 && $i < 50"]);
                        self.fill(comparison.unwrap_or_default(), INT)
                    }
                    "s" => self.block(3),
                    "E" => self.within_closure(|writer| writer.expression(INT)),
                    "S" => self.within_closure(|writer| writer.block(3)),
                    _ => unreachable!("`${hole}` is no hole"),
                };
                text += rest;
            }
            scopes.extend(line.ends_with("{\n").then_some(self.variables.len()));
            self.variables.extend(declared);
        }
        text
    }

    fn within_closure(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = (self.variables.clone(), self.result.take());
        self.variables.retain(|variable| !variable.is_inout);
        let text = write(self);
        (self.variables, self.result) = outer;
        text
    }

    /// A variable or a part of one.
    fn place(&mut self, ty: usize, must_be_mutable: bool) -> Option<String> {
        let mut places: Vec<_> = self.variables.iter().map(|it| (it.name.clone(), it.ty, it.is_mutable)).collect();
        let mut next = 0;
        while let Some((name, whole, is_mutable)) = places.get(next).cloned() {
            let Ty { constructor, args } = self.types[whole];
            let parts = constructor.members.iter().zip(args);
            places.extend(
                parts.map(|(member, part)| (format!("{name}.{member}"), part, is_mutable || constructor.is_class)),
            );
            next += 1;
        }
        places.retain(|place| place.1 == ty && (place.2 || !must_be_mutable));
        self.rng.choice(places).map(|place| place.0)
    }

    fn expression(&mut self, ty: usize) -> String {
        let existing = self.place(ty, false).filter(|_| self.depth == 0 || self.rng.bool());
        if let Some(existing) = existing {
            return existing;
        }
        let (depth, outer, forms) = (self.depth, self.variables.len(), self.types[ty].constructor.expressions);
        self.depth = depth.saturating_sub(1);
        let callable: Vec<_> =
            (0..self.functions.len()).filter(|&it| depth > 0 && self.functions[it].result == ty).collect();
        let call = self.rng.choice(callable).filter(|_| self.rng.u8(..3) == 0).and_then(|function| self.call(function));
        let form = if depth == 0 { 0 } else { self.rng.usize(..forms.len()) };
        let text = call.unwrap_or_else(|| self.fill(forms[form], ty));
        self.depth = depth;
        self.variables.truncate(outer);
        text
    }

    fn call(&mut self, function: usize) -> Option<String> {
        let params = self.functions[function].params.clone();
        let argument = |(ty, is_inout)| {
            if is_inout { Some(format!("&{}", self.place(ty, true)?)) } else { Some(self.expression(ty)) }
        };
        Some(format!("f{function}({})", params.into_iter().map(argument).collect::<Option<Vec<_>>>()?.join(", ")))
    }
}

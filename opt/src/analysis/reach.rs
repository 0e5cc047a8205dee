//! Which functions of a whole program can come to run, starting from some of its code.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Function, FunctionAttributes, Instruction, Module, Symbol};

/// A function is reached if reached code names it, or looks up a selector under which a vtable lists it. Each is
/// visited once, so any series of additions is linear in the reached code and the tables.
pub struct Reach<'a> {
    module: &'a Module,
    /// The methods of each selector that has not been looked up yet.
    methods: FxHashMap<Symbol, Vec<Symbol>>,
    reached: FxHashSet<Symbol>,
    pending: Vec<Symbol>,
}

impl<'a> Reach<'a> {
    /// Starts from what can run without being named: exported functions, `deinit`s and witnesses.
    pub fn new(module: &'a Module) -> Self {
        let mut methods = FxHashMap::<Symbol, Vec<Symbol>>::default();
        for (&selector, &method) in module.vtables.values().flat_map(|table| &table.methods) {
            methods.entry(selector).or_default().push(method);
        }
        let exported = module.functions.values().filter(|func| func.attributes.contains(FunctionAttributes::EXPORTED));
        let deinits = module.vtables.values().filter_map(|table| table.deinit);
        let witnesses = module.declarations.conformances.values().flat_map(|table| table.witnesses.values().copied());
        let pending = exported.map(|func| func.name).chain(deinits).chain(witnesses).collect();
        Self { module, methods, reached: FxHashSet::default(), pending }
    }

    pub fn add_function(&mut self, name: Symbol) {
        self.pending.push(name);
    }

    pub fn add_instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::FunctionRef { name, .. } | Instruction::OpenMethod { function: name, .. } => {
                self.pending.push(name);
            }
            Instruction::ClassMethod { method, .. } => {
                self.pending.extend(self.methods.remove(&method.selector).unwrap_or_default());
            }
            _ => {}
        }
    }
}

/// Gives each function that the additions so far reach, and that it has not given before.
impl<'a> Iterator for Reach<'a> {
    type Item = &'a Function;

    fn next(&mut self) -> Option<&'a Function> {
        loop {
            let name = self.pending.pop()?;
            if let Some(func) = self.module.functions.get(&name).filter(|_| self.reached.insert(name)) {
                func.all_insts().for_each(|inst| self.add_instruction(&func[inst].instruction));
                return Some(func);
            }
        }
    }
}

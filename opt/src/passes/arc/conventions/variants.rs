//! The copies of functions that take some parameters with the other convention.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use silo_ir::{
    Declarations, Function, FunctionAttributes, Instruction, Location, Module, OrderedMap, Ownership, Symbol, Type,
    Value,
};

use super::arguments::ArgumentSet;
use super::{Offer, Wants};
use crate::analysis::{Callee, Summaries};
use crate::edit::compacted;
use crate::passes::arc::lifetimes::{Lifetimes, exits};
use crate::{Editor, Log};

/// A heuristic: the variants of one callee may have this many instructions in all. A function may always have one.
const VARIANT_BUDGET: usize = 900;

#[derive(Default)]
pub struct Variants {
    /// The methods of each selector that wants something, with the types whose tables list them.
    methods: FxHashMap<Symbol, Vec<(Type, Symbol)>>,
    /// The functions that may get variants, as they were before any of their direct calls was changed.
    originals: FxHashMap<Symbol, Function>,
    granted: OrderedMap<(Callee, ArgumentSet), Symbol>,
    /// How many of those are in the module.
    added: usize,
    /// The instructions in one variant of each callee that may have any, and in all that it has so far.
    sizes: FxHashMap<Callee, usize>,
    spent: FxHashMap<Callee, usize>,
}

pub fn can_vary(func: &Function) -> bool {
    func.has_body() && func.has_ownership() && !func.attributes.contains(FunctionAttributes::ERASED)
}

impl Variants {
    pub fn new(module: &Module, wants: &Wants) -> Self {
        let mut this = Self::default();
        for (&owner, table) in &module.vtables {
            for (&selector, &method) in
                table.methods.iter().filter(|(selector, _)| wants.contains_key(&Callee::Method(**selector)))
            {
                this.methods.entry(selector).or_default().push((owner, method));
            }
        }
        this
    }

    pub fn keep_originals(&mut self, module: &Module, wants: &Wants) {
        let size = |name: &Symbol| {
            module.functions.get(name).filter(|func| can_vary(func)).map(|func| func.all_insts().count())
        };
        for callee in wants.keys().copied().chain(self.granted.keys().map(|key| key.0)) {
            let functions = self.functions(callee);
            let total: Option<usize> = functions.iter().map(size).sum();
            let Some(total) = total.filter(|&total| total <= VARIANT_BUDGET || matches!(callee, Callee::Function(_)))
            else {
                continue;
            };
            self.sizes.insert(callee, total);
            functions
                .into_iter()
                .for_each(|name| _ = self.originals.entry(name).or_insert_with(|| compacted(&module.functions[&name])));
        }
    }

    fn functions(&self, callee: Callee) -> Vec<Symbol> {
        match callee {
            Callee::Function(name) => vec![name],
            Callee::Method(selector) => self.methods[&selector].iter().map(|entry| entry.1).collect(),
        }
    }

    /// Points an offer at the variant that takes it, if there may be one.
    pub fn grant(&mut self, offer: &mut Offer, location: Option<Location>, log: &mut Log<'_>) -> bool {
        let Offer { callee, positions, .. } = *offer;
        let known = self.granted.get(&(callee, positions)).copied();
        if known.is_none() && !self.can_afford(callee) {
            log.missed(
                location,
                format_args!("kept the conventions of `{callee}`: another variant would be too large"),
            );
            return false;
        } else if !log.allow(location, format_args!("changed the conventions of a call of `{callee}`")) {
            return false;
        }
        let name = known.unwrap_or_else(|| {
            *self.spent.entry(callee).or_default() += self.sizes[&callee];
            let functions = self.functions(callee);
            functions
                .iter()
                .for_each(|&name| _ = self.name(Callee::Function(name), self.originals[&name].ty, positions));
            self.name(callee, self.originals[&functions[0]].ty, positions)
        });
        offer.callee = if let Callee::Method(_) = callee { Callee::Method(name) } else { Callee::Function(name) };
        true
    }

    fn can_afford(&self, callee: Callee) -> bool {
        self.sizes
            .get(&callee)
            .is_some_and(|size| self.spent.get(&callee).is_none_or(|spent| spent + size <= VARIANT_BUDGET))
    }

    /// The name of a variant, which [`Self::add_new`] will make. The original has the type `ty`.
    pub fn name(&mut self, callee: Callee, ty: Type, positions: ArgumentSet) -> Symbol {
        let listed = |word: &str, positions: ArgumentSet| {
            let numbers: String = positions.iter().map(|position| format!(".{position}")).collect();
            if numbers.is_empty() { numbers } else { format!(".{word}{numbers}") }
        };
        *self.granted.entry((callee, positions)).or_insert_with(|| {
            let (borrowed, owned) = positions.split(ty);
            format!("{callee}{}{}", listed("owning", owned), listed("borrowing", borrowed)).into()
        })
    }

    /// Adds the functions and the table entries that have been granted since the last time.
    pub fn add_new(&mut self, module: &mut Module, summaries: &Summaries) {
        let mut functions = Vec::new();
        for (&(callee, positions), &name) in &self.granted[self.added..] {
            match callee {
                Callee::Function(original) => functions.push((&self.originals[&original], positions, name)),
                Callee::Method(selector) => {
                    for &(owner, method) in &self.methods[&selector] {
                        module.vtables[&owner]
                            .methods
                            .insert(name, self.granted[&(Callee::Function(method), positions)]);
                    }
                }
            }
        }
        let build =
            |(original, positions, name)| (name, vary(original, positions, name, &module.declarations, summaries));
        let built: Vec<_> = functions.into_par_iter().map(build).collect();
        module.functions.extend(built);
        self.added = self.granted.len();
    }
}

fn vary(
    original: &Function,
    positions: ArgumentSet,
    name: Symbol,
    declarations: &Declarations,
    summaries: &Summaries,
) -> Function {
    let mut variant = original.clone();
    (variant.name, variant.ty) = (name, positions.flip(variant.ty));
    variant.attributes.remove(FunctionAttributes::EXPORTED);
    let mut func = Editor::new(&mut variant, declarations);
    let lifetimes = Lifetimes::with(&mut func, summaries, true);
    for position in positions.iter() {
        let value = func.params(func.entry())[position];
        let (stand_in, ownership) = match func[value].ownership {
            Ownership::Owned => (Instruction::CopyValue { value }, Ownership::Guaranteed),
            Ownership::Guaranteed => (Instruction::BeginBorrow { value }, Ownership::Owned),
            _ => continue,
        };
        let users = func.users(value).to_vec();
        let stand_in = func.build(func.start_of(func.entry()), |builder| builder.value(stand_in));
        users.into_iter().for_each(|user| func.replace_operand(user, value, stand_in));
        func.set_ownership(value, ownership);
        if ownership == Ownership::Owned {
            end_parameter(&mut func, &lifetimes, value, stand_in);
        }
    }
    variant
}

/// Destroys a parameter that the body borrows as `view`: behind its last use if that can be told, or else on the way out.
fn end_parameter(func: &mut Editor<'_>, lifetimes: &Lifetimes<'_>, param: Value, view: Value) {
    if lifetimes.needs(func, param).is_ok_and(|needs| !lifetimes.is_pinned(func, param, &needs)) {
        return lifetimes.close(func, [param, view]);
    }
    for exit in exits(func) {
        func.before(exit, |builder| {
            builder.push(Instruction::EndBorrow { value: view });
            builder.destroy(param);
        });
    }
}

//! Makes all the closures of one type own an argument, if every call that repeats can hand it over.
//!
//! ```text
//! %step = thin_to_thick_function @push       %made = thin_to_thick_function @push.owning.0
//! …                                    =>    %step = convert_function %made to $(@guaranteed List) -> @owned List
//! %new = apply %step(%list)                  …
//! destroy_value %list                        %real = convert_function %step to $(@owned List) -> @owned List
//!                                            %new = apply %real(%list)
//! ```
//!
//! A closure has one entry point, so here the convention cannot belong to the call. Values keep their declared type,
//! and are converted where they are made and called. Sound if that is done for every closure of the type, so a type is
//! left alone if its values may come from, or go to, code that is not seen here or that takes them for another type.

use rustc_hash::FxHashSet;
use silo_ir::{
    FunctionAttributes, FunctionType, Inst, Instruction, Module, OrderedMap, Ownership, ParameterConvention,
    Representation, Symbol, Type, Value,
};

use super::arguments::{ArgumentSet, positions_after};
use super::variants::{Variants, can_vary};
use super::{Facts, Wants};
use crate::analysis::{Callee, Reach};
use crate::{Editor, Log};

/// A heuristic: each closure of the type is copied.
const MOST_TARGETS: usize = 32;

/// An instruction, with the position of its function in the module.
type Site = (usize, Inst);

/// All that is done with the closures that are called in one way.
#[derive(Default)]
struct Family {
    makers: Vec<(Site, Symbol)>,
    /// Each with whether it can run, and more than once.
    calls: Vec<(Site, bool)>,
    is_fixed: bool,
}

pub fn run(module: &mut Module, facts: &Facts, wants: &Wants, variants: &mut Variants, log: &mut Log<'_>) {
    for (ty, family) in families(module, facts, wants) {
        let positions = family.free_flips(ty, module, facts, wants);
        let ((index, maker), _) = family.makers[0];
        let location = module.functions[index][maker].location;
        if positions == ArgumentSet::default() {
            log.missed(location, format_args!("kept the conventions of `{ty}`: some call keeps its argument"));
        } else if log.allow(location, format_args!("changed the conventions of `{ty}`")) {
            family.flip(positions, module, variants);
        }
    }
}

/// The type that stands for all closures which are called as this one is.
fn family_of(ty: Type) -> Option<Type> {
    let function = ty
        .wrapped()
        .unwrap_or(ty)
        .as_function()
        .filter(|function| function.representation == Representation::Thick(ParameterConvention::Guaranteed))?;
    Some(Type::function(FunctionType { no_escape: false, error: None, ..function.clone() }))
}

/// The function that an instruction makes a closure of.
fn closed_over(instruction: &Instruction) -> Option<Value> {
    match *instruction {
        Instruction::PartialApply { callee: value, .. } | Instruction::ThinToThickFunction { value, .. } => Some(value),
        _ => None,
    }
}

/// The families that may change, and that have a member which wants something.
fn families(module: &Module, facts: &Facts, wants: &Wants) -> OrderedMap<Type, Family> {
    let mut families = OrderedMap::<Type, Family>::default();
    for func in module.functions.values() {
        for inst in func.all_insts() {
            let target = closed_over(&func[inst].instruction).and_then(|value| Callee::of(func, value));
            let made =
                target.and_then(|target| wants.get(&target)?.iter().next().zip(family_of(func[func.result(inst)].ty)));
            let is_passed =
                |&(position, ty): &(usize, Type)| ty.as_function().is_some_and(|ty| position < ty.params.len());
            families.extend(made.filter(is_passed).map(|(_, ty)| (ty, Family::default())));
        }
    }
    if families.is_empty() || !(0..module.functions.len()).all(|index| survey(module, index, facts, &mut families)) {
        return OrderedMap::default();
    }
    let mut reach = Reach::new(module);
    reach.add_function(Module::entry_name());
    let live: FxHashSet<Symbol> = reach.map(|func| func.name).collect();
    for ((index, _), repeats) in families.values_mut().flat_map(|family| &mut family.calls) {
        *repeats &= live.contains(&module.functions[*index].name);
    }
    families.retain(|_, family| !family.is_fixed && family.makers.len() <= MOST_TARGETS);
    families
}

/// Notes what one function does with closures. Says whether all values keep to their types there.
fn survey(module: &Module, index: usize, facts: &Facts, families: &mut OrderedMap<Type, Family>) -> bool {
    use Instruction::*;
    let func = &module.functions[index];
    let mut with_family = |ty: Type, note: &mut dyn FnMut(&mut Family)| {
        family_of(ty).and_then(|ty| families.get_mut(&ty)).into_iter().for_each(note);
    };
    let fix = &mut |family: &mut Family| family.is_fixed = true;
    if !func.has_body() || func.attributes.contains(FunctionAttributes::EXPORTED) {
        func.signature().types().for_each(|ty| with_family(ty, fix));
    }
    for (call, repeats) in facts.calls(func) {
        let callee = func[func[call].instruction.operands()[0]].ty;
        with_family(callee, &mut |family| {
            family.calls.push(((index, call), repeats));
            family.is_fixed |= !func.has_ownership();
        });
        let foreign = callee.as_function().filter(|callee| callee.representation == Representation::C);
        foreign.into_iter().flat_map(FunctionType::types).for_each(|ty| with_family(ty, fix));
    }
    for inst in func.all_insts() {
        let instruction = &func[inst].instruction;
        if let Some(value) = closed_over(instruction) {
            let target = func.direct_callee(value).filter(|name| module.functions.get(name).is_some_and(can_vary));
            with_family(func[value].ty, fix);
            with_family(func[func.result(inst)].ty, &mut |family| match target.filter(|_| func.has_ownership()) {
                Some(target) => family.makers.push(((index, inst), target)),
                None => family.is_fixed = true,
            });
        }
        match *instruction {
            ConvertFunction { value, to } if family_of(func[value].ty) != family_of(to) => {
                [func[value].ty, to].into_iter().for_each(|ty| with_family(ty, fix));
            }
            UncheckedValueCast { .. } | UncheckedAddrCast { .. } | UncheckedBitwiseCast { .. } | BeginApply { .. } => {
                return false;
            }
            _ => {}
        }
    }
    !func.attributes.contains(FunctionAttributes::ERASED)
}

impl Family {
    /// The arguments that some member would own, and that each call which may repeat can hand over.
    fn free_flips(&self, ty: Type, module: &mut Module, facts: &Facts, wants: &Wants) -> ArgumentSet {
        let params = &ty.as_function().expect("a closure has a function type").params;
        let is_lent = |&position: &usize| {
            params.get(position).is_some_and(|param| param.convention == ParameterConvention::Guaranteed)
        };
        let wanted = self.makers.iter().filter_map(|&(_, target)| wants.get(&Callee::Function(target)));
        let mut positions: ArgumentSet = wanted.flat_map(|wanted| wanted.iter()).filter(is_lent).collect();
        let hot: Vec<Site> = self.calls.iter().filter(|call| call.1).map(|call| call.0).collect();
        for calls in hot.chunk_by(|left, right| left.0 == right.0) {
            facts.with_body(&mut module.functions[calls[0].0], &module.declarations, |body| {
                calls.iter().for_each(|&(_, call)| positions = body.free_flips(call, positions));
            });
        }
        let is_unseen =
            |&position: &usize| !hot.is_empty() && !facts.summaries.release_is_observable(params[position].ty);
        positions.iter().filter(is_unseen).collect()
    }

    fn flip(&self, positions: ArgumentSet, module: &mut Module, variants: &mut Variants) {
        for makers in self.makers.chunk_by(|left, right| left.0.0 == right.0.0) {
            let mut func = Editor::new(&mut module.functions[makers[0].0.0], &module.declarations);
            makers.iter().for_each(|&((_, maker), target)| make_flipped(&mut func, maker, target, positions, variants));
        }
        for calls in self.calls.chunk_by(|left, right| left.0.0 == right.0.0) {
            let mut func = Editor::new(&mut module.functions[calls[0].0.0], &module.declarations);
            func.split_critical_edges();
            calls.iter().for_each(|&((_, call), _)| call_flipped(&mut func, call, positions));
        }
    }
}

fn make_flipped(func: &mut Editor<'_>, maker: Inst, target: Symbol, positions: ArgumentSet, variants: &mut Variants) {
    let (mut instruction, attributes, to) =
        (func[maker].instruction.clone(), func[maker].attributes, func[func.result(maker)].ty);
    let (Instruction::PartialApply { callee: function, .. } | Instruction::ThinToThickFunction { value: function, .. }) =
        &mut instruction
    else {
        unreachable!("nothing else makes a closure")
    };
    let ty = func[*function].ty;
    let name = variants.name(Callee::Function(target), ty, positions);
    *function = func.before(maker, |builder| builder.value(Instruction::FunctionRef { name, ty: positions.flip(ty) }));
    if let Instruction::ThinToThickFunction { to, .. } = &mut instruction {
        *to = positions.flip(*to);
    }
    let declared = func.before(maker, |builder| {
        let value = builder.value_with(attributes, instruction);
        builder.value(Instruction::ConvertFunction { value, to })
    });
    func.replace_inst(maker, declared);
}

fn call_flipped(func: &mut Editor<'_>, call: Inst, positions: ArgumentSet) {
    let closure = func[call].instruction.operands()[0];
    let (view, real) = func.before(call, |builder| {
        let is_owned = builder.func[closure].ownership == Ownership::Owned;
        let value = if is_owned { builder.value(Instruction::BeginBorrow { value: closure }) } else { closure };
        (value, builder.value(Instruction::ConvertFunction { value, to: positions.flip(builder.type_of(closure)) }))
    });
    positions.call_flipped(func, call, real);
    for end in positions_after(func, call).into_iter().filter(|_| view != closure) {
        func.build(end, |builder| builder.push(Instruction::EndBorrow { value: view }));
    }
}

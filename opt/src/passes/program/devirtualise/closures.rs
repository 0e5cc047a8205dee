//! Calls a closure's function directly, if the whole program makes no other closure of that type.
//!
//! ```text
//! %precedes = struct_extract %heap, #Heap.precedes         %earlier = function_ref @earlier
//! apply %precedes(%left, %right)                     =>    apply %earlier(%left, %right)
//! ```
//!
//! That serves a closure which is kept in a field, as the order of a heap is, and so cannot be traced to where it was
//! made. A value has its type from the instruction that made it, unless something reinterprets it: a cast, a raw
//! pointer, or code that is not here. So no closure is trusted that lies anywhere within a type which one of those
//! handles, be it in a field, a payload or a parameter. The closure must capture nothing. Linear in the program.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Declarations, Function, FunctionAttributes, Inst, Instruction, Module, Symbol, Type};

use super::super::Plans;
use super::direct::Callee;
use crate::Log;

/// The types within a type may never end, if one holds an ever larger instance of itself.
const MOST_TYPES: usize = 4096;
const LARGEST_TYPE: u32 = 256;

enum Origin {
    /// A type of closure, and the function if that is all there is to this one.
    Made(Type, Option<Symbol>),
    Reinterpreted(Type),
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    // Erased and lowered code both change a closure's type without a cast.
    let keeps_types = |func: &Function| {
        (func.has_ownership() || !func.has_body()) && !func.attributes.contains(FunctionAttributes::ERASED)
    };
    if !module.is_whole() || !module.functions.values().all(keeps_types) {
        return;
    }
    let Some(functions) = only_functions(module) else { return };
    let plan_call = |func: &Function, call: Inst| {
        let closure = func[call].instruction.as_call()?.callee;
        Some((call, Callee::for_call(module, func, call, (*functions.get(&func[closure].ty)?)?)?))
    };
    let plans = Plans::new(module, |func| func.all_insts().filter_map(|call| plan_call(func, call)).collect());
    super::call_directly(module, log, plans);
}

fn only_functions(module: &Module) -> Option<FxHashMap<Type, Option<Symbol>>> {
    let declarations = &module.declarations;
    let of_function = |index| origins(&module.functions[index], declarations);
    let all: Vec<_> = (0..module.functions.len()).into_par_iter().flat_map_iter(of_function).collect();
    let (mut functions, mut reinterpreted) = (FxHashMap::default(), Vec::new());
    for origin in all {
        match origin {
            Origin::Made(ty, function) => {
                let only = functions.entry(ty).or_insert(function);
                *only = only.filter(|&only| Some(only) == function);
            }
            Origin::Reinterpreted(ty) => reinterpreted.push(ty),
        }
    }
    functions.values().any(Option::is_some).then_some(())?;
    let doubtful = types_within(declarations, reinterpreted)?;
    functions.retain(|ty, _| !doubtful.contains(ty));
    Some(functions)
}

fn origins(func: &Function, declarations: &Declarations) -> Vec<Origin> {
    use Instruction::*;
    use Origin::{Made, Reinterpreted};
    let mut origins = Vec::new();
    if !func.has_body() || func.attributes.contains(FunctionAttributes::EXPORTED) {
        origins.push(Reinterpreted(func.ty));
    }
    for inst in func.all_insts() {
        match func[inst].instruction {
            ThinToThickFunction { value, to } => origins.push(Made(to, func.direct_callee(value))),
            PartialApply { .. } => origins.push(Made(func[func.result(inst)].ty, None)),
            ConvertFunction { value, to } => {
                origins.push(Reinterpreted(to));
                // The function will be given the arguments of the other type.
                func[value].ty.kind().for_each_child(|part| origins.push(Reinterpreted(part)));
            }
            // A method's `self` is cast so, to what it really is.
            UncheckedRefCast { value, to } if declarations.is_subtype(to, func[value].ty) => {}
            UncheckedRefCast { value, to }
            | UncheckedValueCast { value, to }
            | UncheckedBitwiseCast { value, to }
            | UncheckedTrivialBitCast { value, to }
            | UncheckedAddrCast { value, to }
            | AddressToPointer { value, to }
            | PointerToAddress { value, to }
            | RefToRawPointer { value, to }
            | RawPointerToRef { value, to } => origins.extend([func[value].ty, to].map(Reinterpreted)),
            _ => {}
        }
    }
    origins
}

/// These types, with all that they are written with or hold, however deep. `None` if that is too many.
fn types_within(declarations: &Declarations, mut pending: Vec<Type>) -> Option<FxHashSet<Type>> {
    let mut found = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        (found.len() < MOST_TYPES && ty.size() <= LARGEST_TYPE).then_some(())?;
        if found.insert(ty) {
            ty.kind().for_each_child(|part| pending.push(part));
            pending.extend(declarations.field_types(ty).chain(declarations.payload_types(ty)));
            pending.extend(declarations.superclass(ty).into_iter().chain(declarations.tail_type(ty)));
        }
    }
    Some(found)
}

//! Calls a closure's function directly, if the whole program makes no other closure of that type.
//!
//! ```text
//! %precedes = struct_extract %heap, #Heap.precedes         %earlier = function_ref @earlier
//! apply %precedes(%left, %right)                     =>    apply %earlier(%left, %right)
//! ```
//!
//! That serves a closure which is kept in a field, as the order of a heap is, and so cannot be traced to where it was
//! made. A value has its type from the instruction that made it, or else from a cast, and no type that a cast or a
//! function without a body mentions is trusted. The closure must capture nothing. Linear in the program.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use silo_ir::{Function, FunctionAttributes, Inst, Instruction, Module, Symbol, Type};

use super::super::Plans;
use super::direct::Callee;
use crate::Log;

/// A type of closure, and the function if that is all there is to such a closure.
type Origin = (Type, Option<Symbol>);

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    // Erased and lowered code both change a closure's type without a cast.
    let keeps_types = |func: &Function| {
        (func.has_ownership() || !func.has_body()) && !func.attributes.contains(FunctionAttributes::ERASED)
    };
    if !module.is_whole() || !module.functions.values().all(keeps_types) {
        return;
    }
    let functions = only_functions(module);
    let plan_call = |func: &Function, call: Inst| {
        let closure = func[call].instruction.as_call()?.callee;
        Some((call, Callee::for_call(module, func, call, (*functions.get(&func[closure].ty)?)?)?))
    };
    let plans = Plans::new(module, |func| func.all_insts().filter_map(|call| plan_call(func, call)).collect());
    super::call_directly(module, log, plans);
}

fn only_functions(module: &Module) -> FxHashMap<Type, Option<Symbol>> {
    let all = (0..module.functions.len()).into_par_iter().flat_map_iter(|index| origins(&module.functions[index]));
    let mut functions = FxHashMap::default();
    for (ty, function) in all.collect::<Vec<_>>() {
        let only = functions.entry(ty).or_insert(function);
        *only = only.filter(|&only| Some(only) == function);
    }
    functions
}

fn origins(func: &Function) -> Vec<Origin> {
    use Instruction::*;
    let mut origins = Vec::new();
    if !func.has_body() || func.attributes.contains(FunctionAttributes::EXPORTED) {
        distrust(func.ty, &mut origins);
    }
    for inst in func.all_insts() {
        match func[inst].instruction {
            ThinToThickFunction { value, to } => origins.push((to, func.direct_callee(value))),
            PartialApply { .. } => origins.push((func[func.result(inst)].ty, None)),
            ConvertFunction { value, to } => {
                distrust(to, &mut origins);
                // The function will be given the arguments of the other type.
                func[value].ty.kind().for_each_child(|part| distrust(part, &mut origins));
            }
            UncheckedValueCast { value, to }
            | UncheckedBitwiseCast { value, to }
            | UncheckedAddrCast { value, to }
            | UncheckedRefCast { value, to } => {
                [func[value].ty, to].into_iter().for_each(|ty| distrust(ty, &mut origins))
            }
            _ => {}
        }
    }
    origins
}

/// Lets each closure within a type be any.
fn distrust(ty: Type, origins: &mut Vec<Origin>) {
    origins.extend(ty.as_function().map(|_| (ty, None)));
    ty.kind().for_each_child(|part| distrust(part, origins));
}

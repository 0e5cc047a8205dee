//! Reconciles the declarations of one C function. The library and an imported header may spell its type differently,
//! and a module has room for only one of them.

use rustc_hash::FxHashMap;
use silo_ir::{Builder, Inst, Instruction, Module, Representation, Symbol, Type};

/// Makes each reference name the function by the module's type for it, and convert that to the type that it wants.
pub(super) fn reconcile(Module { functions, declarations, .. }: &mut Module) {
    let foreign = functions.values().filter(|func| func.signature().representation == Representation::C);
    let declared: FxHashMap<Symbol, Type> = foreign.map(|func| (func.name, func.ty)).collect();
    for func in functions.values_mut() {
        let mismatch = |inst: Inst| match func[inst].instruction {
            Instruction::FunctionRef { name, ty } => {
                Some((inst, name, *declared.get(&name).filter(|&&own| own != ty)?, ty))
            }
            _ => None,
        };
        for (inst, name, ty, to) in func.all_insts().filter_map(mismatch).collect::<Vec<_>>() {
            let value = Builder::before(func, declarations, inst).value(Instruction::FunctionRef { name, ty });
            func[inst].instruction = Instruction::ConvertFunction { value, to };
        }
    }
}

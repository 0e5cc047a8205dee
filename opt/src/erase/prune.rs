//! Removes the descriptors that nothing looks at, from signatures, calls and closures alike.
//!
//! Most generic code only moves its values about, and so ends up taking no descriptor at all. Liveness is found
//! optimistically over the whole program, so a descriptor that recursion only hands on is removed too.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Function, Inst, Instruction, Module, Symbol, Type, Value};

use super::representation::run_time_type;

pub struct Signatures {
    /// The functions whose parameters may go. The entries of a table share a signature, which its selector names.
    pub owners: FxHashMap<Symbol, Symbol>,
    /// The functions that only compute a descriptor.
    pub pure: FxHashSet<Symbol>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// A value of the function with this name.
    Value(Symbol, Value),
    /// A position in a signature.
    Param(Symbol, usize),
    /// What is live in any case.
    Root,
}

pub fn run(module: &mut Module, signatures: &Signatures) {
    let mut needs = FxHashMap::<Node, Vec<Node>>::default();
    for func in module.functions.values().filter(|func| func.has_body()) {
        signatures.for_each_need(func, |user, needed| needs.entry(user).or_default().push(needed));
    }
    let (mut live, mut pending) = (FxHashSet::default(), vec![Node::Root]);
    while let Some(node) = pending.pop() {
        if live.insert(node) {
            pending.extend(needs.remove(&node).unwrap_or_default());
        }
    }
    module.functions.values_mut().filter(|func| func.has_body()).for_each(|func| signatures.sweep(func, &live));
}

impl Signatures {
    /// The signature of a function value that is named outright.
    fn owner_of(&self, func: &Function, callee: Value) -> Option<Symbol> {
        match *func.defining_instruction(callee)? {
            Instruction::FunctionRef { name, .. } => self.owners.get(&name).copied(),
            Instruction::ClassMethod { method, .. } => self.owners.get(&method.selector).copied(),
            _ => None,
        }
    }

    /// For a call or a closure, the signature and the position in it of its first argument.
    fn receiver_of(&self, func: &Function, inst: Inst) -> Option<(Symbol, usize)> {
        let (callee, count) = match &func[inst].instruction {
            Instruction::PartialApply { callee, args, .. } => (*callee, args.len()),
            other => other.as_call().map(|call| (call.callee, call.args.len()))?,
        };
        Some((self.owner_of(func, callee)?, func[callee].ty.as_function()?.params.len() - count))
    }

    fn is_pure(&self, func: &Function, inst: Inst) -> bool {
        use Instruction::*;
        match func[inst].instruction {
            FunctionRef { .. } | GlobalAddr { .. } | AddressToPointer { .. } => true,
            Apply { callee, .. } => {
                matches!(func.defining_instruction(callee), Some(FunctionRef { name, .. }) if self.pure.contains(name))
            }
            _ => false,
        }
    }

    fn for_each_need(&self, func: &Function, mut visit: impl FnMut(Node, Node)) {
        let node = |value| Node::Value(func.name, value);
        if let Some(&owner) = self.owners.get(&func.name) {
            for (position, &param) in func.params(func.entry()).iter().enumerate() {
                visit(node(param), Node::Param(owner, position));
            }
        }
        for inst in func.all_insts() {
            let user = if self.is_pure(func, inst) { node(func.result(inst)) } else { Node::Root };
            let receiver = self.receiver_of(func, inst);
            for (index, operand) in func[inst].instruction.operands().into_iter().enumerate() {
                match receiver {
                    Some((owner, first)) if index > 0 && func[operand].ty == run_time_type() => {
                        visit(Node::Param(owner, first + index - 1), node(operand));
                    }
                    _ => visit(user, node(operand)),
                }
                // A function that is used as a value keeps its signature.
                if let Some(owner) = self.owner_of(func, operand).filter(|_| index > 0 || receiver.is_none()) {
                    let count = func[operand].ty.as_function().map_or(0, |function| function.params.len());
                    (0..count).for_each(|position| visit(Node::Root, Node::Param(owner, position)));
                }
            }
        }
    }

    fn sweep(&self, func: &mut Function, live: &FxHashSet<Node>) {
        let is_dead = |owner, position, ty| ty == run_time_type() && !live.contains(&Node::Param(owner, position));
        let pruned = |owner, ty: Type| {
            let mut signature = ty.as_function().expect("a signature is a function type").clone();
            let params = std::mem::take(&mut signature.params).into_iter().enumerate();
            signature.params.extend(params.filter(|&(at, it)| !is_dead(owner, at, it.argument_type())).map(|it| it.1));
            Type::function(signature)
        };
        // Last to first, so that a call is seen while its callee still has its old type.
        let mut insts: Vec<_> = func.all_insts().collect();
        insts.sort_by_key(|&inst| std::cmp::Reverse(inst));
        for inst in insts {
            let result = func[inst].results.first().copied();
            if self.is_pure(func, inst) && result.is_some_and(|it| !live.contains(&Node::Value(func.name, it))) {
                func.remove(inst);
            } else if let Some((owner, first)) = self.receiver_of(func, inst) {
                let operands = func[inst].instruction.operands();
                let kept = (first..).zip(&operands[1..]).filter(|&(at, &arg)| !is_dead(owner, at, func[arg].ty));
                let kept = kept.map(|(_, &arg)| arg).collect();
                if let Some(args) = func[inst].instruction.args_mut() {
                    *args = kept;
                }
            } else if let Some((callee, owner)) = result.and_then(|it| Some((it, self.owner_of(func, it)?))) {
                let ty = pruned(owner, func[callee].ty);
                func[callee].ty = ty;
                func[inst].instruction.for_each_type_mut(|old| *old = ty);
            }
        }
        if let Some(&owner) = self.owners.get(&func.name) {
            for (position, param) in func.params(func.entry()).to_vec().into_iter().enumerate().rev() {
                if is_dead(owner, position, func[param].ty) {
                    func.remove_param(func.entry(), position);
                }
            }
            func.ty = pruned(owner, func.ty);
        }
    }
}

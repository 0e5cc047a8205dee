//! Binds operands to their values, and gives each instruction its results, operands before their users.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::Parse;
use super::limits::Scale;
use crate::text::fields::unstated_type;
use crate::text::template::subject;
use crate::{
    BuiltinType, Contains, Diagnostic, Function, Inst, Instruction, Module, Ownership, Produces, Span, Symbol, Type,
    Value, ValueList,
};

/// A name for a value, or one `undef`. Until it is resolved, an operand's id is that of a slot.
pub(super) struct Slot {
    pub name: Symbol,
    /// Its definition, or else its first use.
    pub span: Span,
    pub meaning: Meaning,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Unknown,
    /// A result of an instruction that is not yet resolved.
    Result(Inst),
    Undef(Option<Type>),
    Value(Value),
}

/// What was written around an instruction.
pub(super) struct Draft {
    /// The slots that name its results.
    pub results: SmallVec<[Value; 2]>,
    pub forwarding: Option<Ownership>,
    pub span: Span,
}

/// Something that the text says twice, to be checked once types are known.
pub(super) enum Claim {
    HasType(Value, Type),
    /// The instruction names a member of this type.
    WorksOn(Inst, Symbol),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Untouched,
    Waiting,
    Done,
}

#[derive(Default)]
pub(super) struct Unresolved {
    slots: PrimaryMap<Value, Slot>,
    pub drafts: PrimaryMap<Inst, Draft>,
    pub claims: Vec<(Claim, Span)>,
    pub scale: Scale,
}

impl Unresolved {
    pub fn add(&mut self, slot: Slot) -> Value {
        self.slots.push(slot)
    }

    pub fn slot(&mut self, index: Value) -> &mut Slot {
        &mut self.slots[index]
    }

    pub fn resolve(mut self, func: &mut Function, module: &Module) -> Parse<()> {
        if let Some(slot) = self.slots.values().find(|slot| matches!(slot.meaning, Meaning::Unknown)) {
            return Err(Diagnostic::error(slot.span, format!("no value is named `%{}`", slot.name)));
        }
        let mut progress = SecondaryMap::<Inst, Progress>::with_capacity(self.drafts.len());
        let mut stack: Vec<_> = self.drafts.keys().rev().collect();
        while let Some(&inst) = stack.last() {
            let height = stack.len();
            if progress[inst] != Progress::Done {
                func[inst].instruction.for_each_operand(|slot| {
                    if let Meaning::Result(definition) = self.slots[slot].meaning {
                        stack.push(definition);
                    }
                });
            }
            match progress[inst] {
                Progress::Done => _ = stack.pop(),
                _ if stack.len() == height => {
                    self.bind_operands(inst, func, module)?;
                    self.add_results(inst, func, module)?;
                    progress[inst] = Progress::Done;
                }
                Progress::Untouched => progress[inst] = Progress::Waiting,
                Progress::Waiting => {
                    return Err(Diagnostic::error(
                        self.drafts[inst].span,
                        "this instruction depends on its own result",
                    ));
                }
            }
        }
        self.claims.iter().try_for_each(|(claim, span)| {
            self.refute(claim, func).map_or(Ok(()), |message| Err(Diagnostic::error(*span, message)))
        })
    }

    fn bind_operands(&self, inst: Inst, func: &mut Function, module: &Module) -> Parse<()> {
        let slots = func[inst].instruction.operands();
        let mut untyped = SmallVec::<[(usize, Span); 1]>::new();
        let mut values = ValueList::new();
        for (index, slot) in slots.into_iter().map(|slot| &self.slots[slot]).enumerate() {
            values.push(match slot.meaning {
                Meaning::Value(value) => value,
                Meaning::Undef(Some(ty)) => func.undef(ty),
                _ => {
                    untyped.push((index, slot.span));
                    func.undef(unstated_type())
                }
            });
        }
        let mut next = values.iter().copied();
        func[inst].instruction.for_each_operand_mut(|operand| *operand = next.next().unwrap_or(*operand));
        for (index, span) in untyped {
            let ty = operand_type(&func[inst].instruction, index, func, module).filter(|&ty| is_stated(ty));
            func[values[index]].ty =
                ty.ok_or_else(|| Diagnostic::error(span, "write `undef : $T` to give its type"))?;
        }
        Ok(())
    }

    fn add_results(&mut self, inst: Inst, func: &mut Function, module: &Module) -> Parse<()> {
        let (draft, declarations) = (&self.drafts[inst], &module.declarations);
        let fault = |message: String| Diagnostic::error(draft.span, message);
        let mut is_complete = true;
        let mut checked = Ok(());
        func[inst].instruction.for_each_type(|ty| {
            is_complete &= is_stated(ty);
            checked = checked.and_then(|()| self.scale.check(ty, declarations));
        });
        checked.map_err(|excess| excess.at(draft.span))?;
        if !is_complete {
            let implied = implied_type(&func[inst].instruction, func, module);
            let implied = implied.ok_or_else(|| fault("this names nothing that the module declares".into()))?;
            func[inst].instruction.for_each_type_mut(|ty| *ty = implied);
        }

        let types =
            func[inst].instruction.result_types(func, declarations).map_err(|error| fault(error.to_string()))?;
        let declaration = func[inst].instruction.declaration();
        if !draft.results.is_empty() && draft.results.len() != types.len() {
            let (name, count, named) = (declaration.name, types.len(), draft.results.len());
            return Err(fault(format!("the number of results of this `{name}` is {count}, not {named}")));
        }
        for (index, ty) in types.into_iter().enumerate() {
            self.scale.check(ty, declarations).map_err(|excess| excess.at(draft.span))?;
            let ownership = match draft.forwarding.filter(|_| declaration.produces == Produces::Forwarded) {
                Some(stated) => stated.for_type(ty, func, declarations),
                None => func[inst].instruction.result_ownership(ty, func, declarations),
            };
            let result = func.add_result(inst, ty, ownership);
            if let Some(&slot) = draft.results.get(index) {
                self.slots[slot].meaning = Meaning::Value(result);
                func.written.values[result] = Some(self.slots[slot].name);
            }
        }
        Ok(())
    }

    /// Why a claim is false, if it is.
    fn refute(&self, claim: &Claim, func: &Function) -> Option<String> {
        match *claim {
            Claim::HasType(slot, stated) => {
                let Slot { name, meaning: Meaning::Value(value), .. } = self.slots[slot] else { return None };
                let (actual, names) = (func[value].ty, &func.param_names);
                (actual != stated).then(|| match (actual.named(names).to_string(), stated.named(names).to_string()) {
                    (actual, stated) if actual != stated => format!("`%{name}` has type `{actual}`, not `{stated}`"),
                    _ => format!("the type of `%{name}` has other conventions or attributes than this one"),
                })
            }
            Claim::WorksOn(inst, owner) => {
                let actual = subject(&func[inst].instruction, func)?;
                let is_owner = actual.as_nominal().is_some_and(|(name, _)| name == owner);
                (!is_owner).then(|| format!("this is not a member of `{}`", actual.named(&func.param_names)))
            }
        }
    }
}

fn is_stated(ty: Type) -> bool {
    !ty.contains(Contains::VARIABLE)
}

/// The type that an instruction may leave out.
fn implied_type(instruction: &Instruction, func: &Function, module: &Module) -> Option<Type> {
    match instruction {
        Instruction::Tuple { elements, .. } => Some(Type::tuple(elements.iter().map(|&element| func[element].ty))),
        Instruction::FunctionRef { name, .. } => Some(module.functions.get(name)?.ty),
        Instruction::GlobalAddr { name, .. } => Some(module.globals.get(name)?.ty),
        _ => None,
    }
}

/// The type that an instruction expects of an operand which is printed without one.
fn operand_type(instruction: &Instruction, index: usize, func: &Function, module: &Module) -> Option<Type> {
    use Instruction::*;
    let argument = |callee: Value, substitutions, count: usize| {
        let applied = module.declarations.specialise(func[callee].ty, substitutions).as_function()?;
        // The callee is operand zero, and a closure captures the last arguments.
        let position = (applied.arguments().count() + index.checked_sub(1)?).checked_sub(count)?;
        Some(applied.arguments().nth(position)?.argument_type())
    };
    match instruction {
        CondBr { .. } | CondFail { .. } if index == 0 => Some(Type::bit()),
        EndApply { .. } | AbortApply { .. } => Some(Type::builtin(BuiltinType::Token)),
        Return { .. } => Some(func.signature().result()),
        Store { address, .. } | StoreBorrow { address, .. } => func[*address].ty.pointee(),
        StoreWeak { address, .. } => match func[*address].ty.pointee()?.kind() {
            crate::TypeKind::Reference { referent, .. } => Some(*referent),
            _ => None,
        },
        CopyAddr { destination, .. } => Some(func[*destination].ty),
        SelectEnum { ty, .. } if index > 0 => Some(*ty),
        Tuple { ty, .. } | Struct { ty, .. } => module.declarations.field_type(*ty, index as u32),
        PartialApply { callee, substitutions, args, .. } => argument(*callee, substitutions, args.len()),
        _ => instruction.as_call().and_then(|call| argument(call.callee, call.substitutions, call.args.len())),
    }
}

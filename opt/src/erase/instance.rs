//! Which body a generic call reaches.
//!
//! A generic function has one body, which takes a descriptor for each part of its generic arguments that its callers
//! do not all agree on. A transparent function has none: it is expanded in each caller, with what that caller knows.

use silo_ir::{FunctionAttributes, Instruction, Representation, Type, TypeList};

use super::Program;
use super::callable::Callable;
use super::needs::Need;
use super::reach::unknown;
use super::representation::{is_abstract, split_head};

/// A larger argument is passed at run time, so that recursion cannot make instances without end.
const MAX_KEPT_SIZE: u32 = 64;

/// A callable with as much of its generic arguments as its body knows. The rest are `Param(0)` and on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub callable: Callable,
    pub args: TypeList,
    pub params: usize,
}

impl Instance {
    /// Gives each parameter, associated type and unknown type in the arguments a parameter of its own.
    pub fn new(callable: Callable, known: &[Type]) -> Self {
        fn numbered(ty: Type, params: &mut usize) -> Type {
            if ty.is_concrete() {
                return ty;
            } else if is_abstract(ty) || ty == unknown() {
                *params += 1;
                return Type::param(*params as u32 - 1);
            }
            let (head, children) = split_head(ty, 0);
            head.replace_params(&children.into_iter().map(|child| numbered(child, params)).collect::<TypeList>())
        }
        let mut params = 0;
        let args = known.iter().map(|&arg| numbered(arg, &mut params)).collect();
        Self { callable, args, params }
    }
}

impl Program<'_> {
    /// The instance that a call reaches, with its generic arguments, unless no such call can run.
    pub fn resolve(&self, callable: Callable, args: &[Type]) -> Option<(Instance, TypeList)> {
        if let Some(chooser) = callable.chooser(args.len()) {
            if is_abstract(args[chooser]) || matches!(callable, Callable::Visit(_)) {
                return Some((Instance::new(callable, &vec![unknown(); args.len()]), args.into()));
            }
            let (body, args) = callable.chosen(self.generic, args)?;
            return self.resolve(body, &args);
        }
        let (agreed, is_expanded) = (&self.reach.usage(callable)?.args, self.is_transparent(callable));
        let know = |(position, (&arg, &agreed)): (usize, (&Type, &Type))| match self.needs.of(callable, position) {
            _ if arg.size() > MAX_KEPT_SIZE => agreed,
            Need::Layout if is_abstract(arg) => agreed,
            Need::Layout | Need::Same => arg,
            Need::Nothing if is_expanded => arg,
            // The cast that calls it has tested only the heads.
            Need::Nothing if matches!(callable, Callable::CastParts(..)) => unknown(),
            Need::Nothing => agreed,
        };
        let mut known: TypeList = args.iter().zip(agreed).enumerate().map(know).collect();
        if !self.needs.are_met(callable, &Instance::new(callable, &known).args) {
            for (position, known) in known.iter_mut().enumerate() {
                if self.needs.of(callable, position) == Need::Layout && !known.is_concrete() {
                    *known = unknown();
                }
            }
        }
        Some((Instance::new(callable, &known), args.into()))
    }

    pub fn is_transparent(&self, callable: Callable) -> bool {
        let Callable::Function(name) = callable else { return false };
        self.generic.functions.get(&name).is_some_and(|func| func.attributes.contains(FunctionAttributes::TRANSPARENT))
    }

    /// Whether a function's signature has the unboxed forms: it is C's, or it will be part of its caller. A variable
    /// that a closure captures must be in its stored form.
    pub fn takes_unboxed(&self, callable: Callable) -> bool {
        let Callable::Function(name) = callable else { return false };
        let func = &self.generic.functions[&name];
        let makes_closure =
            || func.all_insts().any(|inst| matches!(func[inst].instruction, Instruction::PartialApply { .. }));
        !func.has_body()
            || func.signature().representation == Representation::C
            || self.is_transparent(callable) && !makes_closure()
    }

    /// For an instance that only looks its body up in a table, the position of the argument whose table that is.
    pub fn table_argument(&self, Instance { callable, args, .. }: &Instance) -> Option<usize> {
        (0..args.len()).find(|&position| is_abstract(args[position]) && self.needs.chooses(*callable, args, position))
    }

    /// The type whose table has the entry for the argument at `position` being `ty`. That is its head, but a method is
    /// in the table of the class that declares it, and a primitive that needs more than the head in that of `ty`.
    pub fn table_owner(
        &self,
        Instance { callable, args, params }: &Instance,
        position: usize,
        ty: Type,
    ) -> Option<Type> {
        let mut known = args.clone();
        known[position] = split_head(ty, *params).0;
        let owner = match *callable {
            Callable::Function(_) if !self.needs.are_met(*callable, &known) => return ty.is_concrete().then_some(ty),
            Callable::Method(method, _) => self.generic.method(ty, method.selector)?.0,
            _ => ty,
        };
        Some(split_head(owner, 0).0)
    }
}

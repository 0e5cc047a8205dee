//! Which generic code can run, and with which types.
//!
//! This walks the program as specialisation would, but writes no bodies: a *context* is a callable with its generic
//! arguments. So the tables of an erased program get no entry, and its bodies no branch, that no type reaches.
//!
//! Where specialisation would not end, arguments are *widened* to the [`unknown`] type, which stands for any type that
//! has ever been widened. Of those only the heads are kept, and a program has finitely many. Once a function is seen to
//! reach itself with ever larger types, the walk starts again and widens all of its arguments.

mod casts;
mod dynamic;
mod scan;

use std::sync::LazyLock;

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Block, Inst, Module, OrderedMap, OrderedSet, Symbol, Type, TypeKind, TypeList};

use super::callable::Callable;
use super::needs::Needs;
use super::representation::split_head;
pub use casts::CastStep;
use dynamic::Holder;

/// Past either limit, the arguments of a call are widened.
const MAX_TYPE_SIZE: u32 = 40;
const MAX_CONTEXTS_OF_ONE: usize = 512;
/// How often a function may reach itself with larger types before that is taken to go on for ever.
const MAX_GROWTH: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ContextId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Context {
    pub callable: Callable,
    pub args: TypeList,
}

struct Edges {
    /// The first context that led here, unless this is a root.
    caller: Option<ContextId>,
    /// Where each instruction leads. A callable that has no body leads on without an instruction.
    callees: OrderedSet<(Option<Inst>, ContextId)>,
}

/// What all the contexts of one callable have in common.
#[derive(Default)]
pub struct Usage {
    contexts: usize,
    /// Each generic argument as far as they agree on it, and unknown where they differ.
    pub args: TypeList,
    pub live_blocks: EntitySet<Block>,
}

pub struct Reach<'a> {
    generic: &'a Module,
    needs: &'a Needs<'a>,
    contexts: OrderedMap<Context, Edges>,
    /// The callables whose arguments are always widened.
    endless: FxHashSet<Callable>,
    /// One more that has been found, which ends this walk.
    newly_endless: Option<Callable>,
    usage: OrderedMap<Callable, Usage>,
    holders: FxHashMap<Type, Holder>,
    /// The associated types that are taken of the unknown type.
    unknown_members: OrderedSet<Symbol>,
    /// The types whose real layout is asked for or seen through a pointer.
    pub exposed: FxHashSet<Type>,
    pending: OrderedSet<ContextId>,
    /// The context and the instruction that are being scanned.
    current: (ContextId, Option<Inst>),
}

pub fn unknown() -> Type {
    static UNKNOWN: LazyLock<Type> = LazyLock::new(|| Type::new(TypeKind::Variable(0)));
    *UNKNOWN
}

impl Context {
    fn size(&self) -> u32 {
        self.args.iter().map(|arg| arg.size()).sum()
    }
}

impl<'a> Reach<'a> {
    /// The roots are the first contexts, in order.
    pub fn new(generic: &'a Module, needs: &'a Needs<'a>, roots: &[Symbol]) -> Self {
        let mut endless = FxHashSet::default();
        loop {
            let reach = Self::walk(generic, needs, roots, endless.clone());
            let Some(callable) = reach.newly_endless else { return reach };
            endless.insert(callable);
        }
    }

    fn walk(generic: &'a Module, needs: &'a Needs<'a>, roots: &[Symbol], endless: FxHashSet<Callable>) -> Self {
        let (contexts, usage, holders, unknown_members, exposed, pending) = Default::default();
        let (current, newly_endless) = ((ContextId(0), None), None);
        let mut reach = Self {
            generic,
            needs,
            contexts,
            endless,
            newly_endless,
            usage,
            holders,
            unknown_members,
            exposed,
            pending,
            current,
        };
        for &root in roots {
            reach.add_context(Context { callable: Callable::Function(root), args: TypeList::new() }, None);
        }
        while !reach.pending.is_empty() && reach.newly_endless.is_none() {
            std::mem::take(&mut reach.pending).into_iter().for_each(|id| reach.scan(id));
        }
        reach
    }

    pub fn root(position: usize) -> ContextId {
        ContextId(position)
    }

    pub fn context(&self, id: ContextId) -> &Context {
        self.contexts.get_index(id.0).expect("an id is an index").0
    }

    pub fn callees(&self, id: ContextId) -> impl Iterator<Item = (Option<Inst>, ContextId)> {
        self.contexts[id.0].callees.iter().copied()
    }

    /// `None` for a callable that never runs.
    pub fn usage(&self, callable: Callable) -> Option<&Usage> {
        self.usage.get(&callable)
    }

    pub fn callables(&self) -> impl Iterator<Item = Callable> {
        self.usage.keys().copied()
    }

    /// If it has, some contexts may be ones that never run.
    pub fn has_widened(&self) -> bool {
        self.holders.get(&unknown()).is_some_and(|holder| !holder.members.is_empty())
    }

    /// Notes that the current instruction makes this call.
    fn call(&mut self, callable: Callable, args: &[Type]) {
        let mut context = Context { callable, args: args.iter().map(|&arg| self.without_members(arg)).collect() };
        if !self.contexts.contains_key(&context) {
            let has_too_many = self.usage(callable).is_some_and(|usage| usage.contexts > MAX_CONTEXTS_OF_ONE);
            let is_too_large = context.args.iter().any(|arg| arg.size() > MAX_TYPE_SIZE);
            if self.endless.contains(&callable) || has_too_many || is_too_large {
                context.args.iter_mut().for_each(|arg| *arg = self.widen(*arg));
            } else if self.growth(&context) > MAX_GROWTH {
                self.newly_endless.get_or_insert(callable);
            }
        }
        self.call_each(callable, context.args);
    }

    /// How many contexts of the same function, each smaller than the next, lead to this one.
    fn growth(&self, context: &Context) -> usize {
        let (mut size, mut growth) = (context.size(), 0);
        if size as usize <= context.args.len() + MAX_GROWTH || !matches!(context.callable, Callable::Function(_)) {
            return 0;
        }
        let callers = std::iter::successors(Some(self.current.0), |id| self.contexts[id.0].caller);
        for caller in callers.map(|id| self.context(id)).filter(|caller| caller.callable == context.callable) {
            if caller.size() < size {
                (size, growth) = (caller.size(), growth + 1);
            }
        }
        growth
    }

    /// Where an unknown argument would choose the body, calls the body for each type that it may be.
    fn call_each(&mut self, callable: Callable, args: TypeList) {
        let chooses = |&position: &usize| args[position] == unknown() && self.needs.chooses(callable, &args, position);
        if let Some(position) = (0..args.len()).find(chooses) {
            for ty in self.members(unknown()) {
                if self.needs.admits(callable, position, ty) {
                    let mut args = args.clone();
                    args[position] = ty;
                    self.call_each(callable, args);
                }
            }
            return;
        }
        let (caller, site) = self.current;
        let callee = self.add_context(Context { callable, args }, Some(caller));
        self.contexts[caller.0].callees.insert((site, callee));
    }

    fn add_context(&mut self, context: Context, caller: Option<ContextId>) -> ContextId {
        if let Some(known) = self.contexts.get_index_of(&context) {
            return ContextId(known);
        }
        let usage = self.usage.entry(context.callable).or_default();
        usage.args = match usage.contexts {
            0 => context.args.clone(),
            _ => std::iter::zip(&usage.args, &context.args).map(|(&a, &b)| common_part(a, b)).collect(),
        };
        usage.contexts += 1;
        let id = ContextId(self.contexts.insert_full(context, Edges { caller, callees: OrderedSet::default() }).0);
        self.pending.insert(id);
        id
    }
}

fn common_part(a: Type, b: Type) -> Type {
    if a == b {
        return a;
    }
    let ((head, of_a), (other, of_b)) = (split_head(a, 0), split_head(b, 0));
    let children: TypeList = std::iter::zip(of_a, of_b).map(|(a, b)| common_part(a, b)).collect();
    // A box may be shared, so it cannot be converted to the form that a body with less knowledge would expect.
    if head == other && a.box_content().is_none() { head.replace_params(&children) } else { unknown() }
}

//! Which dynamic types reach which selectors: rapid type analysis, with one set of types for each static type.
//!
//! A *holder* is a static type whose values have a dynamic type: a class, an existential or an existential metatype.
//! A class holds its live subclasses. The others hold only what is wrapped in them or converted to them, so that
//! the code which describes an `Any` is not instantiated for a type that never becomes one.

use rustc_hash::FxHashMap;
use silo_ir::{
    BuiltinType, Declarations, Function, Instruction, Module, OrderedMap, OrderedSet, Symbol, Type, TypeList, VTable,
};

use super::instances::{Instance, Instances, Origin};
use super::{Names, Result};

pub enum Fact {
    /// The type is allocated or its metatype is taken.
    Exists(Type),
    Holds {
        holder: Type,
        dynamic: Type,
    },
    /// What `from` holds may become a `to`, if it is one.
    Flows {
        from: Type,
        to: Type,
    },
}

impl Fact {
    /// What follows from an instruction, whose types `concrete` substitutes.
    pub fn of(
        instruction: &Instruction,
        func: &Function,
        declarations: &Declarations,
        mut concrete: impl FnMut(Type) -> Type,
    ) -> Option<Self> {
        use Instruction::*;
        Some(match *instruction {
            AllocRef { ty, .. } | EmptyRef { ty } => Self::Exists(concrete(ty)),
            Metatype { ty } => Self::Exists(concrete(ty.instance()?)),
            InitExistentialValue { value, to } => {
                Self::Holds { holder: concrete(to), dynamic: concrete(func[value].ty) }
            }
            AllocExistentialBox { ty, payload } => Self::Holds { holder: concrete(ty), dynamic: concrete(payload) },
            InitExistentialRef { value, to }
            | InitExistentialMetatype { value, to }
            | ValueMetatype { value, ty: to }
            | UnconditionalCheckedCast { value, to }
            | CheckedCastBr { value, to, .. }
            | Upcast { value, to }
            | UncheckedRefCast { value, to }
            | UncheckedValueCast { value, to }
            | UncheckedBitwiseCast { value, to }
            | UncheckedTrivialBitCast { value, to }
            | RawPointerToRef { value, to }
            | BridgeObjectToRef { value, to } => {
                Self::conversion(declarations, concrete(func[value].ty), concrete(to))?
            }
            _ => return None,
        })
    }

    /// What follows from converting a value, by any cast, between these static types.
    fn conversion(declarations: &Declarations, from: Type, to: Type) -> Option<Self> {
        let to = to.wrapped().unwrap_or(to);
        to.instance().unwrap_or(to).as_existential()?;
        let from = holder_of(from.wrapped().unwrap_or(from));
        Some(match from.instance().unwrap_or(from).as_existential().is_some() || declarations.class(from).is_some() {
            true => Self::Flows { from, to },
            false if to.instance().is_some() => Self::Holds { holder: to, dynamic: from },
            false => Self::Flows { from: any_class(), to },
        })
    }
}

/// A metatype is dispatched as its instances are, unless it is existential.
fn holder_of(ty: Type) -> Type {
    ty.instance().filter(|instance| instance.as_existential().is_none()).unwrap_or(ty)
}

/// The holder of every live class, which is where a reference of unknown origin comes from.
pub fn any_class() -> Type {
    Type::builtin(BuiltinType::NativeObject)
}

/// What a concrete selector stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Message {
    /// A method that `root` introduces, with the method's own generic arguments.
    Method { root: Type, selector: Symbol, args: TypeList },
    /// A function whose last generic argument is the dynamic type.
    Opened { function: Symbol, args: TypeList },
}

/// A message to a receiver of some static type.
pub struct Send {
    pub receiver: Type,
    pub message: Message,
}

#[derive(Default)]
struct Holder {
    members: OrderedSet<Type>,
    /// Indexes of `Dispatch::selectors`.
    messages: OrderedSet<usize>,
    flows_to: OrderedSet<Type>,
}

/// A table entry that awaits its function.
struct Vacancy {
    dynamic: Type,
    /// `None` for the `deinit`.
    message: Option<usize>,
    origin: Origin,
}

pub struct Dispatch<'a> {
    generic: &'a Module,
    holders: FxHashMap<Type, Holder>,
    selectors: OrderedMap<Message, Symbol>,
    names: Names,
    vacancies: Vec<Vacancy>,
    vtables: OrderedMap<Type, VTable>,
}

impl<'a> Dispatch<'a> {
    pub fn new(generic: &'a Module) -> Self {
        let (holders, selectors, names, vacancies, vtables) = Default::default();
        Self { generic, holders, selectors, names, vacancies, vtables }
    }

    pub fn into_vtables(self) -> OrderedMap<Type, VTable> {
        self.vtables
    }

    /// The dynamic types that values of a static type may have, in the order in which they were found.
    pub fn members(&self, holder: Type) -> impl Iterator<Item = Type> {
        self.holders.get(&holder).into_iter().flat_map(|holder| holder.members.iter().copied())
    }

    /// Gives the concrete selector, for which every type that the receiver may have will get an entry.
    pub fn send(&mut self, Send { receiver, message }: Send, origin: Origin) -> Symbol {
        let entry = self.selectors.entry(message);
        let index = entry.index();
        let selector = *entry.or_insert_with_key(|message| match message {
            Message::Method { root, selector, args } => self.names.fresh(*selector, &[root.args(), args].concat()),
            Message::Opened { function, args } => self.names.fresh(*function, args),
        });
        let receiver = holder_of(receiver);
        if receiver.instance().unwrap_or(receiver).as_existential().is_none()
            && self.generic.declarations.class(receiver).is_none()
        {
            self.add_member(receiver, receiver, origin);
        }
        let holder = self.holders.entry(receiver).or_default();
        if holder.messages.insert(index) {
            self.vacancies.extend(holder.members.iter().map(|&dynamic| Vacancy {
                dynamic,
                message: Some(index),
                origin,
            }));
        }
        selector
    }

    pub fn learn(&mut self, fact: Fact, origin: Origin) {
        match fact {
            Fact::Exists(ty) if self.generic.declarations.class(ty).is_some() => {
                let generic = self.generic;
                for holder in generic.declarations.ancestry(ty).chain([any_class()]) {
                    self.add_member(holder, ty, origin);
                }
            }
            Fact::Exists(ty) => self.add_table(ty, origin),
            Fact::Holds { holder, dynamic } => self.add_member(holder, dynamic, origin),
            Fact::Flows { from, to } => {
                if self.holders.entry(from).or_default().flows_to.insert(to) {
                    for dynamic in self.members(from).collect::<Vec<_>>() {
                        self.add_member(to, dynamic, origin);
                    }
                }
            }
        }
    }

    fn add_member(&mut self, holder: Type, dynamic: Type, origin: Origin) {
        let mut reached = vec![holder];
        while let Some(ty) = reached.pop() {
            let bound = ty.instance().unwrap_or(ty);
            let is_new = self.holders.get(&ty).is_none_or(|holder| !holder.members.contains(&dynamic));
            if is_new && (bound.as_existential().is_none() || self.generic.declarations.is_subtype(dynamic, bound)) {
                let holder = self.holders.entry(ty).or_default();
                holder.members.insert(dynamic);
                reached.extend(&holder.flows_to);
                let vacancy = |&message| Vacancy { dynamic, message: Some(message), origin };
                self.vacancies.extend(holder.messages.iter().map(vacancy));
            }
        }
        self.add_table(dynamic, origin);
    }

    /// A superclass gets a table too, for its `deinit`.
    fn add_table(&mut self, ty: Type, origin: Origin) {
        for dynamic in self.generic.declarations.ancestry(ty) {
            if self.vtables.contains_key(&dynamic) {
                break;
            }
            self.vtables.insert(dynamic, VTable::default());
            self.vacancies.push(Vacancy { dynamic, message: None, origin });
        }
    }

    /// Requests the function for each entry that has become necessary.
    pub fn fill_tables(&mut self, instances: &mut Instances<'_>) -> Result<()> {
        for Vacancy { dynamic, message, origin } in std::mem::take(&mut self.vacancies) {
            let message = message.and_then(|index| self.selectors.get_index(index));
            let Some(instance) = self.implementation(dynamic, message.map(|(message, _)| message)) else { continue };
            let function = instances.request(instance, origin)?;
            let vtable = &mut self.vtables[&dynamic];
            match message {
                Some((_, &selector)) => _ = vtable.methods.insert(selector, function),
                None => vtable.deinit = Some(function),
            }
        }
        Ok(())
    }

    fn implementation(&self, dynamic: Type, message: Option<&Message>) -> Option<Instance> {
        let (function, leading, trailing) = match message {
            None => (self.generic.vtable(dynamic)?.deinit?, dynamic.args(), &[][..]),
            Some(Message::Method { selector, args, .. }) => {
                let (owner, function) = self.generic.method(dynamic, *selector)?;
                (function, owner.args(), &args[..])
            }
            Some(Message::Opened { function, args }) => (*function, &args[..], std::slice::from_ref(&dynamic)),
        };
        Some(Instance::function(function, leading.iter().chain(trailing).copied()))
    }
}

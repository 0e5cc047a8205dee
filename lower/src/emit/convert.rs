//! Conversions and casts.

use silo_ir::{Instruction, Representation, Type, TypeKind, sym};

use super::call::is_never;
use super::cleanup::Managed;
use super::context::identity;
use super::emitter::Emitter;
use super::entity::Entity;

pub(super) fn is_abstract(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Param(_) | TypeKind::Member { .. })
}

/// Whether a dynamic cast to this type may have to call the library.
fn may_need_library(ty: Type) -> bool {
    let mut found = is_abstract(ty)
        || ty
            .as_nominal()
            .is_some_and(|(name, _)| super::entity::LIBRARY_CASTS.iter().any(|(target, _)| name.as_str() == *target));
    ty.kind().for_each_child(|child| found |= may_need_library(child));
    found
}

impl Emitter<'_> {
    /// Views a value as one of a type that it is known to have: another spelling of a generic type, a tuple with other
    /// labels, or a subclass.
    pub fn retype(&mut self, value: Managed, to: Type) -> Managed {
        let from = self.type_of(value.value);
        if from == to {
            return value;
        }
        match self.ty(to) {
            to if to == from => value,
            to if is_never(from) => self.undef(to),
            to if to.is_address() => self.add_managed(Instruction::UncheckedAddrCast { value: value.value, to }),
            to if from.as_tuple().is_some() && to.as_tuple().is_some() => {
                let elements = self.destructure(value);
                self.aggregate(to, &elements)
            }
            to if self.is_class(from) && self.is_class(to) => {
                self.forwarding(value, |value| Instruction::UncheckedRefCast { value, to })
            }
            to => self.forwarding(value, |value| Instruction::UncheckedValueCast { value, to }),
        }
    }

    /// A conversion that cannot fail. A thunk also uses it to view `self` as the subclass that it is known to be.
    pub fn convert(&mut self, value: Managed, to: Type) -> Managed {
        let (from, to) = (self.type_of(value.value), self.ty(to));
        if from == to {
            return value;
        }
        if is_never(from) {
            self.unreachable();
            return self.undef(to);
        }
        if let Some(wrapped) = to.wrapped() {
            return match from.optional_depth() < to.optional_depth() {
                true => {
                    let value = self.convert(value, wrapped);
                    self.some(value)
                }
                false => self.map_optional(value, to, |emitter, value| emitter.convert(value, wrapped)),
            };
        }
        match (from.kind(), to.kind()) {
            (_, TypeKind::Existential(_)) if from.as_existential().is_some() || self.is_class(from) => {
                self.forwarding(value, |value| Instruction::InitExistentialRef { value, to })
            }
            (_, TypeKind::Existential(_)) => {
                let value = self.take(value);
                self.add_managed(Instruction::InitExistentialValue { value, to })
            }
            (_, TypeKind::Nominal { name, .. }) if *name == sym!("AnyHashable") => {
                self.call_library("_anyHashable", [from].into_iter().collect(), &[value])
            }
            _ if from.wrapped().is_some() => {
                let value = self.force(value);
                self.convert(value, to)
            }
            (TypeKind::Metatype { .. }, TypeKind::Metatype { instance, .. }) if instance.as_existential().is_some() => {
                self.add_managed(Instruction::InitExistentialMetatype { value: value.value, to })
            }
            (TypeKind::Tuple(_), TypeKind::Tuple(targets)) => {
                let elements = self.destructure(value).into_iter().zip(targets);
                let elements: Vec<_> = elements.map(|(element, target)| self.convert(element, target.ty)).collect();
                self.aggregate(to, &elements)
            }
            (_, TypeKind::Function(function)) if function.representation == Representation::C => {
                self.unsupported("a C function pointer to a function of another type", to)
            }
            (TypeKind::Function(_), TypeKind::Function(_)) => {
                let (generics, substitutions) = self.generics_for([&from, &to]);
                let adapter = self.function_ref(Entity::Adapter { from, to, generics });
                self.make_closure(adapter, substitutions, &[value], to)
            }
            _ if self.is_upcast(from, to) => self.forwarding(value, |value| Instruction::Upcast { value, to }),
            (TypeKind::Nominal { name, args }, TypeKind::Nominal { name: other, args: targets }) if name == other => {
                self.convert_collection(value, *name, args, targets, to)
            }
            // Only pointers convert from one scalar to another.
            _ if self.ask(|declarations| declarations.scalar(from).and(declarations.scalar(to)).is_some()) => {
                self.add_managed(Instruction::UncheckedTrivialBitCast { value: value.value, to })
            }
            _ => self.retype(value, to),
        }
    }

    fn is_upcast(&self, from: Type, to: Type) -> bool {
        let (from, to) = from.instance().zip(to.instance()).unwrap_or((from, to));
        let name = |class: Type| class.as_nominal().map(|(name, _)| name);
        let inherits =
            || self.ask(|declarations| declarations.ancestry(from).skip(1).any(|class| name(class) == name(to)));
        self.is_class(to) && (is_abstract(from) || from.as_existential().is_some() || inherits())
    }

    fn convert_collection(
        &mut self,
        value: Managed,
        name: silo_ir::Symbol,
        args: &[Type],
        targets: &[Type],
        to: Type,
    ) -> Managed {
        let is_respelled = |(from, to): (&Type, &Type)| from == to || is_abstract(*to);
        if args.iter().zip(targets).all(is_respelled) {
            return self.retype(value, to);
        }
        if name == sym!("Array") {
            let (from, to) = (args[0], targets[0]);
            let (generics, substitutions) = self.generics_for([&from, &to]);
            let entity = Entity::Converter { from, to, generics };
            let params = self.context.entity_signature(&entity).params;
            let converter = self.function_ref(entity);
            let ty = Type::function(silo_ir::FunctionType::closure(params, to, false));
            let converter = self.make_closure(converter, substitutions, &[], ty);
            return self.call_library("_arrayConvert", [from, to].into(), &[value, converter]);
        }
        if name == sym!("Dictionary") || name == sym!("Set") {
            self.force_cast(value, to)
        } else {
            self.retype(value, to)
        }
    }

    fn map_optional(
        &mut self,
        optional: Managed,
        to: Type,
        map: impl FnOnce(&mut Self, Managed) -> Managed,
    ) -> Managed {
        let done = self.exit_with(to);
        self.scoped(|emitter| {
            let wrapped = emitter.unwrap_or(optional, |emitter| {
                let none = emitter.none(to);
                emitter.leave_with(done, none);
            });
            let mapped = map(emitter, wrapped);
            let mapped = emitter.some(mapped);
            emitter.leave_with(done, mapped);
        });
        self.arrive(done)
    }

    /// The generic parameters that a thunk needs if it mentions these types, with the arguments for them.
    pub fn generics_for<'t>(
        &self,
        types: impl IntoIterator<Item = &'t Type>,
    ) -> (silo_ir::Generics, silo_ir::TypeList) {
        let is_generic = types.into_iter().any(|ty| ty.contains(silo_ir::Contains::PARAM));
        let generics = if is_generic { self.func.signature().generics.clone() } else { Default::default() };
        let substitutions = identity(generics.count as usize);
        (generics, substitutions)
    }

    /// `as?`, which only borrows the value.
    pub fn try_cast(&mut self, value: Managed, to: Type) -> Managed {
        let from = self.type_of(value.value);
        let (object, source) = (Type::existential([sym!("AnyObject")]), from.wrapped().unwrap_or(from));
        if to == object && !self.is_class(source) && !self.is_in_library() {
            return self.call_library("_bridgeToObject", [from].into_iter().collect(), &[value]);
        }
        if source == object && !self.is_class(to) && !self.is_in_library() {
            return self.call_library("_bridgeFromObject", [from, to].into(), &[value]);
        }
        let is_constrained = |ty: Type| ty.as_existential().is_some() && ty != Type::existential([]);
        if let Some(instance) = from.instance().filter(|&instance| is_abstract(instance))
            && to.instance().is_some_and(is_constrained)
        {
            return self.call_library("_castToConformingType", [instance, to].into(), &[value]);
        }
        self.output.casts_by_library |= may_need_library(to);
        self.ty(Type::optional(to));
        self.add_managed(Instruction::DynamicCast { value: value.value, to })
    }

    /// Goes on with the value cast. If that fails, `on_failure` is given the value and must leave.
    pub fn cast_or(&mut self, value: Managed, to: Type, on_failure: impl FnOnce(&mut Self, Managed)) -> Managed {
        let from = self.type_of(value.value);
        if from == to {
            return value;
        }
        if !(self.is_class(from) && self.is_class(to)) {
            let cast = self.try_cast(value, to);
            let cast = self.unwrap_or(cast, |emitter| on_failure(emitter, value));
            self.discard(value);
            return cast;
        }
        let value = self.forward(value);
        let (ownership, success, failure) = (self.func[value].ownership, self.add_block(), self.add_block());
        self.terminate(Instruction::CheckedCastBr { value, to, exact: false, success, failure });
        self.aside(failure, |emitter| {
            let value = emitter.add_param(failure, from, ownership);
            let value = emitter.manage(value);
            on_failure(emitter, value);
        });
        let cast = self.enter_with(success, to, ownership);
        self.manage(cast)
    }

    pub fn force_cast(&mut self, value: Managed, to: Type) -> Managed {
        self.cast_or(value, to, |emitter, value| {
            let any_type = Type::existential([]).metatype();
            let from = emitter.type_of(value.value);
            let ty = if from.as_existential().is_some() { any_type } else { from.metatype() };
            let types =
                [emitter.add_managed(Instruction::ValueMetatype { ty, value: value.value }), emitter.metatype(to)];
            emitter.call_library("_castFailed", Default::default(), &types);
        })
    }
}

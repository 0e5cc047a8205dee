//! The types of the functions that stand for declarations.

use silo_ir::{FunctionType, Generics, Parameter, ParameterConvention, Representation, Requirement, Type};

use super::context::{Context, stored_type};
use super::designated::progress_type;
use super::entity::{Callable, Entity};
use crate::typed::{
    Accessor, FuncId, FuncKind, GenericScope, Header, Implementation, Member, Param, Passing, StorageId, StorageKind,
};

/// The type of the compiler's own flags.
/// `default` is the convention of a parameter that does not state one.
pub(super) fn convention(passing: Passing, default: ParameterConvention) -> ParameterConvention {
    match passing {
        Passing::Default => default,
        Passing::Borrowing => ParameterConvention::Guaranteed,
        Passing::Consuming => ParameterConvention::Owned,
        Passing::Inout => ParameterConvention::Inout,
    }
}

pub(super) fn generics(scope: &GenericScope) -> Generics {
    Generics { count: scope.names.len() as u32, requirements: scope.requirements.clone() }
}

pub(super) fn thin(generics: Generics, params: Vec<Parameter>, result: Type, throws: bool) -> FunctionType {
    FunctionType {
        generics,
        error: throws.then(Type::error),
        ..FunctionType::new(Representation::Thin, params, result)
    }
}

fn parameter(param: &Param, default: ParameterConvention) -> Parameter {
    // A closure that does not escape may live in its maker's frame, so it is only ever lent.
    let is_lent = !param.is_escaping && param.ty.as_function().is_some();
    Parameter::new(param.ty, convention(param.passing, if is_lent { ParameterConvention::Guaranteed } else { default }))
}

fn passing(mutates: bool) -> Passing {
    if mutates { Passing::Inout } else { Passing::Default }
}

impl Context<'_> {
    /// Interns a signature with its opaque types revealed.
    pub fn function_type(&self, mut signature: FunctionType) -> Type {
        let reveal = |ty| self.program.reveal(ty);
        signature.types_mut().for_each(|ty| *ty = reveal(*ty));
        signature.generics.requirements.iter_mut().for_each(|requirement| *requirement = requirement.map(reveal));
        Type::function(signature)
    }

    pub fn type_of(&self, entity: &Entity) -> Type {
        self.function_type(self.entity_signature(entity))
    }

    pub fn entity_signature(&self, entity: &Entity) -> FunctionType {
        let lent = |ty| Parameter::new(ty, ParameterConvention::Guaranteed);
        match *entity {
            Entity::Main => thin(Generics::default(), Vec::new(), Type::unit(), false),
            Entity::Callable(callable) => self.signature(callable),
            Entity::Initialising(id) => self.initialising_signature(id),
            Entity::Export(id, _) => FunctionType { representation: Representation::C, ..self.func_signature(id) },
            Entity::Initial(id) => self.initial_signature(id),
            Entity::Default(member, index) => self.default_signature(member, index),
            Entity::Once(id) | Entity::Initialise(id) => {
                thin(generics(&self.program.storage(id).header.generics), vec![], Type::unit(), false)
            }
            Entity::Witness(nominal, requirement) => self.witness_signature(nominal, requirement),
            Entity::Override { implementation, overridden } => self.override_signature(implementation, overridden),
            Entity::Opener(ref opener) => self.opener_signature(opener),
            Entity::Converter { from, to, ref generics } => thin(generics.clone(), vec![lent(from)], to, false),
            Entity::Adapter { from, to, ref generics } => {
                let to = to.as_function().expect("an adapter makes a function");
                let params = to.params.iter().copied().chain([lent(from)]).collect();
                thin(generics.clone(), params, to.result(), to.error.is_some())
            }
        }
    }

    pub fn signature(&self, callable: Callable) -> FunctionType {
        match callable {
            Callable::Func(id) => self.func_signature(id),
            Callable::Accessor(id, accessor) => self.accessor_signature(id, accessor),
        }
    }

    fn self_parameter(&self, header: &Header, passing: Passing) -> Option<Parameter> {
        self.self_owner(header).map(|owner| match owner.is_static {
            true => Parameter::new(owner.self_type.metatype(), ParameterConvention::Guaranteed),
            false => Parameter::new(owner.self_type, convention(passing, ParameterConvention::Guaranteed)),
        })
    }

    fn func_signature(&self, id: FuncId) -> FunctionType {
        let func = self.program.func(id);
        let default = match func.kind {
            FuncKind::Initialiser { .. } => ParameterConvention::Owned,
            FuncKind::Function | FuncKind::Deinitialiser => ParameterConvention::Guaranteed,
        };
        let mut params: Vec<_> = func.header.params.iter().map(|param| parameter(param, default)).collect();
        for (index, param) in params.iter_mut().enumerate() {
            param.ty = self.lazy_member(Member::Func(id), index).unwrap_or(param.ty);
        }
        params.extend(self.self_parameter(&func.header, func.self_passing));
        let signature = thin(generics(&func.header.generics), params, func.header.result, func.throws);
        match func.implementation {
            Implementation::Extern(_) => FunctionType { representation: Representation::C, ..signature },
            _ => signature,
        }
    }

    /// The optional that a memberwise initialiser takes, if this parameter sets a lazy property.
    pub fn lazy_member(&self, member: Member, index: usize) -> Option<Type> {
        let Member::Func(id) = member else { return None };
        let Implementation::Memberwise(fields) = &self.program.func(id).implementation else { return None };
        let field = self.program.storage(fields[index]);
        (field.kind == StorageKind::Lazy).then(|| stored_type(field))
    }

    fn accessor_signature(&self, id: StorageId, accessor: Accessor) -> FunctionType {
        let storage = self.program.storage(id);
        let header = &storage.header;
        let value = match accessor {
            Accessor::Get | Accessor::Modify => None,
            Accessor::Set => Some(ParameterConvention::Owned),
            Accessor::WillSet => Some(ParameterConvention::Guaranteed),
            Accessor::DidSet => self.observes_old_value(id).then_some(ParameterConvention::Guaranteed),
        };
        let params = (value.map(|convention| Parameter::new(header.result, convention)).into_iter())
            .chain(header.params.iter().map(|param| parameter(param, ParameterConvention::Guaranteed)))
            .chain(self.self_parameter(header, passing(self.mutates(id, accessor))));
        let result = if accessor == Accessor::Get { header.result } else { Type::unit() };
        let yields = (accessor == Accessor::Modify).then(|| Parameter::new(header.result, ParameterConvention::Inout));
        FunctionType {
            yields,
            ..thin(generics(&header.generics), params.collect(), result, storage.throws && accessor == Accessor::Get)
        }
    }

    /// Whether an accessor takes `self` inout.
    pub fn mutates(&self, id: StorageId, accessor: Accessor) -> bool {
        let storage = self.program.storage(id);
        match accessor {
            Accessor::Get => storage.getter_mutates,
            Accessor::Modify => storage.getter_mutates || storage.setter_mutates,
            Accessor::Set | Accessor::WillSet | Accessor::DidSet => storage.setter_mutates,
        }
    }

    /// Whether an initialiser may end without an instance.
    pub fn can_fail(&self, id: FuncId) -> bool {
        self.program.func(id).throws || self.is_failable(id)
    }

    pub fn is_failable(&self, id: FuncId) -> bool {
        matches!(self.program.func(id).kind, FuncKind::Initialiser { is_failable: true, .. })
    }

    /// It borrows the instance. If it can fail it also takes the instance's progress, and if it is failable it returns
    /// whether it succeeded.
    fn initialising_signature(&self, id: FuncId) -> FunctionType {
        let FunctionType { generics, mut params, error, .. } = self.func_signature(id);
        let instance = params.pop().and_then(|metatype| metatype.ty.instance());
        params.extend(self.can_fail(id).then(|| Parameter::new(progress_type(), ParameterConvention::Inout)));
        params.extend(instance.map(|instance| Parameter::new(instance, ParameterConvention::Guaranteed)));
        thin(generics, params, if self.is_failable(id) { Type::bit() } else { Type::unit() }, error.is_some())
    }

    fn initial_signature(&self, id: StorageId) -> FunctionType {
        let storage = self.program.storage(id);
        let receiver = (storage.kind == StorageKind::Lazy)
            .then(|| self.self_parameter(&storage.header, passing(storage.getter_mutates)));
        thin(
            generics(&storage.header.generics),
            receiver.flatten().into_iter().collect(),
            self.program.initial_type(id),
            false,
        )
    }

    fn default_signature(&self, member: Member, index: u32) -> FunctionType {
        let header = self.header(member);
        let ty = self.lazy_member(member, index as usize).unwrap_or(header.params[index as usize].ty);
        thin(generics(&header.generics), Vec::new(), ty, false)
    }

    /// The signature of `callable` with its generic parameters replaced, as a function that is generic over `outer`.
    /// Those of its requirements that concern its parameters from `first_own` on are added to `outer`.
    pub fn restated(
        &self,
        callable: Callable,
        mut outer: Generics,
        first_own: u32,
        replace: impl Fn(Type) -> Type,
    ) -> FunctionType {
        let mut signature = self.signature(callable);
        signature.types_mut().for_each(|ty| *ty = replace(*ty));
        let is_own = |requirement: &&Requirement| {
            let mut mentions = false;
            requirement.map(|ty| {
                mentions |= mentions_param_from(ty, first_own);
                ty
            });
            mentions
        };
        outer.requirements.extend(signature.generics.requirements.iter().filter(is_own).map(|own| own.map(&replace)));
        outer.count += signature.generics.count - first_own;
        FunctionType { generics: outer, ..signature }
    }
}

fn mentions_param_from(ty: Type, first: u32) -> bool {
    let mut mentions = matches!(ty.kind(), silo_ir::TypeKind::Param(index) if *index >= first);
    ty.kind().for_each_child(|child| mentions |= mentions_param_from(child, first));
    mentions
}

//! Writes the function that stands for `dynamic_cast` between two concrete types.
//!
//! [`Route`] holds Swift's rules. A cast of a part, such as what an optional wraps, is another `dynamic_cast`, and
//! so another such function. What is left for run time is the test of one dynamic type against one static type.

use silo_ir::{
    Block, Builder, CaseTarget, Declarations, Function, FunctionAttributes, FunctionType, Instruction, Module,
    Ownership, Parameter, ParameterConvention, Representation, Symbol, Type, Value, ValueList, sym,
};

use super::instances::Template;
use super::{InstantiationError, Result};

pub const NONE: u32 = 0;
pub const SOME: u32 = 1;

pub fn signature(from: Type, to: Type) -> Type {
    let params = vec![Parameter::new(from, ParameterConvention::Guaranteed)];
    Type::function(FunctionType::new(Representation::Thin, params, Type::optional(to)))
}

/// How a value of one type becomes one of another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Fail,
    /// The source is a subtype of the target.
    Widen,
    /// The dynamic type of a class instance or a metatype decides.
    Test,
    /// The payload of an existential decides.
    Open,
    /// Casts what the source wraps. `nil` fails, unless the target is optional too.
    Unwrap,
    /// Casts to what the target wraps.
    Wrap,
    /// Casts the value that an `AnyHashable` holds.
    Base,
    Elementwise,
    /// The library casts each element, in a function that is generic over the source's arguments and the target's.
    Library(Symbol),
    /// The library wraps the value in an `AnyHashable`, if its type allows.
    Hash,
}

fn route(declarations: &Declarations, from: Type, to: Type) -> Route {
    let is_open = |ty: Type| declarations.is_object(ty);
    let may_narrow = |from: Type, to: Type| match (from.as_existential(), to.as_existential()) {
        (Some(_), _) => to.as_existential().is_some() || declarations.is_subtype(to, from),
        (None, Some(_)) => declarations.class(from).is_some_and(|class| !class.is_final),
        (None, None) => is_open(from) && declarations.is_subtype(to, from),
    };
    match (from.instance(), to.instance()) {
        _ if declarations.is_subtype(from, to) => Route::Widen,
        _ if from.as_existential().is_some() => Route::Open,
        _ if from.wrapped().is_some() => Route::Unwrap,
        _ if is_any_hashable(from) && !is_any_hashable(without_optionals(to)) => Route::Base,
        _ if to.wrapped().is_some() => Route::Wrap,
        (Some(from), Some(to)) if may_narrow(from, to) => Route::Test,
        _ if may_narrow(from, to) => Route::Test,
        _ if is_any_hashable(to) => Route::Hash,
        _ if have_same_shape(from, to) => Route::Elementwise,
        _ => library_cast(from, to).map_or(Route::Fail, Route::Library),
    }
}

pub fn is_any_hashable(ty: Type) -> bool {
    ty.as_nominal().is_some_and(|(name, _)| name == sym!("AnyHashable"))
}

/// A cast between tuples may add or drop labels, but not change them.
fn have_same_shape(from: Type, to: Type) -> bool {
    from.as_tuple().zip(to.as_tuple()).is_some_and(|(from, to)| {
        from.len() == to.len() && from.iter().zip(to).all(|(a, b)| a.label.zip(b.label).is_none_or(|(a, b)| a == b))
    })
}

fn library_cast(from: Type, to: Type) -> Option<Symbol> {
    let (name, _) = from.as_nominal().filter(|(name, _)| to.as_nominal().is_some_and(|(other, _)| other == *name))?;
    match name.as_str() {
        "Array" => Some(sym!("_arrayCast")),
        "Dictionary" => Some(sym!("_dictionaryCast")),
        "Set" => Some(sym!("_setCast")),
        _ => None,
    }
}

/// Whether the types have one shape, so that a cast between them is one of each part.
pub fn goes_part_by_part(module: &Module, from: Type, to: Type) -> bool {
    from.wrapped().and(to.wrapped()).is_some()
        || have_same_shape(from, to)
        || library_cast(from, to).is_some_and(|name| module.functions.contains_key(&name))
}

fn may_succeed(declarations: &Declarations, from: Type, to: Type) -> bool {
    match (route(declarations, from, to), from.wrapped(), to.wrapped()) {
        (Route::Fail, ..) => false,
        (Route::Unwrap, Some(from), None) => may_succeed(declarations, from, to),
        (Route::Wrap, _, Some(to)) => may_succeed(declarations, from, to),
        (Route::Elementwise, ..) => std::iter::zip(declarations.field_types(from), declarations.field_types(to))
            .all(|(from, to)| may_succeed(declarations, from, to)),
        _ => true,
    }
}

/// The type itself, and then each that it wraps.
pub fn optional_layers(ty: Type) -> impl Iterator<Item = Type> {
    std::iter::successors(Some(ty), |ty| ty.wrapped())
}

fn without_optionals(ty: Type) -> Type {
    optional_layers(ty).last().unwrap_or(ty)
}

/// The payload types for which a cast to `to` takes more than one type test: those whose *value* decides.
pub fn payloads_to_inspect(
    module: &Module,
    payloads: impl Iterator<Item = Type>,
    to: Type,
) -> impl Iterator<Item = Type> {
    let (declarations, core) = (&module.declarations, without_optionals(to));
    payloads.filter(move |&payload| {
        let is_decided_by_type = match payload.wrapped() {
            Some(_) => to == core && declarations.is_subtype(payload, to),
            None => declarations.class(payload).is_some() || declarations.is_subtype(payload, core),
        };
        !is_decided_by_type && may_succeed(declarations, payload, to)
    })
}

/// `payloads` are those of [`payloads_to_inspect`], if `from` is an existential.
pub fn write(module: &Module, from: Type, to: Type, payloads: &[Type]) -> Result<Function> {
    let declarations = &module.declarations;
    if declarations.cases(Type::optional(to)).is_none_or(|cases| cases.len() != 2) {
        return Err(InstantiationError::new("`dynamic_cast` needs the declaration of `Optional`"));
    }
    let route = route(declarations, from, to);
    let is_small = matches!(route, Route::Fail | Route::Widen | Route::Test | Route::Open) && payloads.is_empty();
    let hint = if is_small { FunctionAttributes::ALWAYS_INLINE } else { FunctionAttributes::empty() };
    let mut func = Function::new(Template::Cast.name(), signature(from, to), FunctionAttributes::OSSA | hint);
    let mut builder = Builder::with_entry(&mut func, declarations);
    let value = builder.func.params(builder.func.entry())[0];
    let exit = builder.func.add_block();
    let result = builder.param(exit, Type::optional(to), Ownership::Owned);
    let mut cast = Cast { builder, to, exit };
    let missing = || InstantiationError::new(format!("not supported: a cast from `{from}` to `{to}`"));
    let library = |name| module.functions.get(&name).ok_or_else(missing);
    match route {
        Route::Fail => cast.fail(),
        Route::Widen => cast.widen(value),
        Route::Test => cast.test(value, Cast::fail),
        Route::Open => cast.open(value, payloads),
        Route::Unwrap => cast.unwrap(value),
        Route::Wrap => cast.through(value, to.wrapped().unwrap_or(to)),
        Route::Base => {
            let base = cast.builder.value(Instruction::StructExtract { value, field: 0 });
            cast.through(base, to);
        }
        Route::Elementwise => cast.elementwise(value),
        Route::Library(name) => cast.call(library(name)?, &[from.args(), to.args()].concat(), value),
        Route::Hash => cast.call(library(sym!("_castToAnyHashable"))?, &[from], value),
    }
    cast.builder.switch_to(exit);
    cast.builder.push(Instruction::Return { value: result });
    func.block_order[1..].rotate_left(1);
    Ok(func)
}

/// Each method borrows the value that it casts, and ends the current block.
struct Cast<'a> {
    builder: Builder<'a>,
    to: Type,
    exit: Block,
}

impl Cast<'_> {
    fn fail(&mut self) {
        let none = self.none(Type::optional(self.to));
        self.builder.jump(self.exit, [none]);
    }

    /// Consumes a value of the target type, or of a type that it wraps.
    fn succeed(&mut self, mut value: Value) {
        while self.builder.type_of(value) != Type::optional(self.to) {
            let ty = Type::optional(self.builder.type_of(value));
            value = self.builder.value(Instruction::Enum { ty, case: SOME, payload: Some(value) });
        }
        self.builder.jump(self.exit, [value]);
    }

    fn none(&mut self, ty: Type) -> Value {
        self.builder.value(Instruction::Enum { ty, case: NONE, payload: None })
    }

    fn widen(&mut self, value: Value) {
        let (value, to) = (self.builder.copy(value), self.to);
        let widened = self.builder.value(match to.instance().map(Type::as_existential) {
            Some(Some(_)) => Instruction::InitExistentialMetatype { value, to },
            None if to.as_existential().is_some() => Instruction::InitExistentialValue { value, to },
            _ => Instruction::Upcast { value, to },
        });
        self.succeed(widened);
    }

    /// Tests the dynamic type against the target without its optionals.
    fn test(&mut self, value: Value, otherwise: impl FnOnce(&mut Self)) {
        let (from, to) = (self.builder.type_of(value), without_optionals(self.to));
        let needs_unboxing = to.as_existential().is_none() && self.builder.declarations.class(to).is_none();
        let succeed_with_copy = |cast: &mut Self, value| {
            let copy = cast.builder.copy(value);
            cast.succeed(copy);
        };
        if from.as_existential().is_some() && needs_unboxing {
            self.if_payload_is(value, to, succeed_with_copy);
        } else {
            let [success, failure] = [(); 2].map(|()| self.builder.func.add_block());
            let narrowed = self.builder.param(success, to, Ownership::Guaranteed);
            self.builder.param(failure, from, Ownership::Guaranteed);
            self.builder.push(Instruction::CheckedCastBr { value, to, exact: false, success, failure });
            self.builder.switch_to(success);
            succeed_with_copy(self, narrowed);
            self.builder.switch_to(failure);
        }
        otherwise(self);
    }

    fn open(&mut self, value: Value, payloads: &[Type]) {
        let inspect = |cast: &mut Self| {
            for &payload in payloads {
                cast.if_payload_is(value, payload, |cast, payload| cast.through(payload, cast.to));
            }
        };
        // An optional payload meets an optional target layer by layer, even if it would pass the test whole.
        if self.to.wrapped().is_some() {
            inspect(self);
            self.test(value, Self::fail);
        } else {
            self.test(value, |cast| {
                inspect(cast);
                cast.fail();
            });
        }
    }

    /// Leaves the builder where the payload has another type.
    fn if_payload_is(&mut self, value: Value, target: Type, then: impl FnOnce(&mut Self, Value)) {
        let condition = self.builder.value(Instruction::IsType { value, target });
        let [matches, differs] = self.builder.fork(condition);
        self.builder.switch_to(matches);
        let payload = self.builder.value(Instruction::OpenExistentialValue { value, to: target });
        then(self, payload);
        self.builder.switch_to(differs);
    }

    /// Leaves the builder where the optional holds a value, and gives that value.
    fn unwrap_or(&mut self, value: Value, otherwise: impl FnOnce(&mut Self)) -> Value {
        let wrapped = self.builder.type_of(value).wrapped().expect("only an optional is unwrapped");
        let [some, none] = [(); 2].map(|()| self.builder.func.add_block());
        let payload = self.builder.param(some, wrapped, self.builder.func[value].ownership);
        let cases = vec![CaseTarget { case: SOME, target: some }, CaseTarget { case: NONE, target: none }];
        self.builder.push(Instruction::SwitchEnum { value, cases, default: None });
        self.builder.switch_to(none);
        otherwise(self);
        self.builder.switch_to(some);
        payload
    }

    fn unwrap(&mut self, value: Value) {
        let layers = |ty| optional_layers(ty).count();
        let surplus = layers(self.to).saturating_sub(layers(self.builder.type_of(value)));
        // Layers pair up from the inside, so `nil` keeps its depth in a target that has more of them.
        let paired = optional_layers(self.to).nth(surplus).unwrap_or(self.to);
        let payload = self.unwrap_or(value, |cast| match paired.wrapped() {
            Some(_) => {
                let none = cast.none(paired);
                cast.succeed(none);
            }
            None => cast.fail(),
        });
        let (inner, held) = (paired.wrapped().unwrap_or(paired), self.builder.type_of(payload));
        let may_hold_nil = held.wrapped().is_some() || held.as_existential().is_some() || !held.is_concrete();
        if inner == self.to || !may_hold_nil {
            return self.through(payload, inner);
        }
        // A `nil` that lies deeper in the source than the target has layers still casts to `nil`.
        let result = self.builder.value(Instruction::DynamicCast { value: payload, to: inner });
        let result = self.unwrap_or(result, |cast| cast.through(payload, cast.to));
        self.succeed(result);
    }

    /// Casts to `inner`, which is the target or a type that it wraps.
    fn through(&mut self, value: Value, inner: Type) {
        let mut result = self.builder.value(Instruction::DynamicCast { value, to: inner });
        if inner != self.to {
            result = self.unwrap_or(result, Self::fail);
        }
        self.succeed(result);
    }

    fn elementwise(&mut self, value: Value) {
        let mut elements = ValueList::new();
        for (field, to) in (0..).zip(self.builder.declarations.field_types(self.to)) {
            let element = self.builder.value(Instruction::TupleExtract { value, field });
            let result = self.builder.value(Instruction::DynamicCast { value: element, to });
            let cast = self.unwrap_or(result, |cast| {
                elements.iter().for_each(|&earlier| cast.builder.destroy(earlier));
                cast.fail();
            });
            elements.push(cast);
        }
        let tuple = self.builder.value(Instruction::Tuple { ty: self.to, elements });
        self.succeed(tuple);
    }

    fn call(&mut self, function: &Function, substitutions: &[Type], value: Value) {
        let result = self.builder.call(function, substitutions, &[value]);
        self.builder.jump(self.exit, [result]);
    }
}

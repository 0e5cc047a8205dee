//! Calls of every kind. Only those to earlier functions of the plan go unguarded, so every program ends.

use silo_ir::{
    AccessKind, FunctionType, Instruction, Method, Ownership, ParameterConvention, Symbol, Type, Value, ValueList,
};

use super::plan::Purpose;
use super::scopes::{Body, Local};
use super::{PRELUDE, pick};

impl Body<'_> {
    pub fn call_prelude(&mut self, name: &str, substitutions: &[Type], args: &[Value]) -> Value {
        self.builder.call(&PRELUDE.functions[&Symbol::new(name)], substitutions, args)
    }

    pub fn call_function(&mut self) {
        let plain = self.plan.functions.iter().enumerate().filter(|(_, planned)| planned.purpose == Purpose::Plain);
        let is_main = self.planned().purpose == Purpose::Main;
        let Some((index, planned)) = pick(self.rng, &plain.collect::<Vec<_>>()) else { return };
        self.call(!is_main && index >= self.index, |body| {
            (body.builder.value(Instruction::FunctionRef { name: planned.name, ty: planned.ty }), None)
        });
    }

    pub fn call_closure(&mut self) {
        if let Some(closure) = self.find_value(|ty| ty.as_function().is_some()) {
            self.call(self.planned().purpose != Purpose::Main, |_| (closure, None));
        }
    }

    pub fn call_method(&mut self) {
        let declarations = self.builder.declarations;
        let Some(object) = self.find_value(|ty| declarations.class(ty).is_some()) else { return };
        let class = self.type_of(object);
        let methods = self.plan.functions.iter().filter_map(|planned| match planned.purpose {
            Purpose::Method(owner, selector) if declarations.is_subtype(class, owner) => {
                Some((owner, selector, planned.ty))
            }
            _ => None,
        });
        let Some((owner, selector, ty)) = pick(self.rng, &methods.collect::<Vec<_>>()) else { return };
        self.call(self.planned().purpose != Purpose::Main, |body| {
            let view = body.borrow(object);
            let receiver = body.upcast(view, owner);
            let method = Method { owner: owner.to_string().into(), selector };
            (body.builder.value(Instruction::ClassMethod { receiver, method, ty }), Some(receiver))
        });
    }

    /// `prepare` gives the callee, and its last argument if that is fixed.
    fn call(&mut self, may_recurse: bool, prepare: impl FnOnce(&mut Self) -> (Value, Option<Value>)) {
        if may_recurse {
            let condition = self.call_prelude("may_recurse", &[], &[]);
            return self.when(condition, |body| body.call(false, prepare));
        }
        let result = self.scoped(|body| {
            let (callee, last) = prepare(body);
            let signature = body.type_of(callee).as_function().expect("only functions are called");
            let args = body.arguments(signature, last);
            body.apply(callee, signature, args)
        });
        self.locals.extend(result.filter(|&result| !self.type_of(result).is_unit()).map(Local::Value));
    }

    /// Accesses begin last, so that making the other arguments cannot conflict with them.
    fn arguments(&mut self, signature: &FunctionType, last: Option<Value>) -> ValueList {
        let params = &signature.params[..signature.params.len() - usize::from(last.is_some())];
        let mut args = ValueList::new();
        for param in params {
            let existing = self.find_value(|ty| ty == param.ty).filter(|_| !self.one_in(4));
            args.push(match (param.convention, existing) {
                (ParameterConvention::Guaranteed, Some(existing)) => existing,
                _ => self.scoped(|body| body.make(param.ty)),
            });
            if param.convention == ParameterConvention::Guaranteed && existing.is_none() {
                self.keep(args[args.len() - 1]);
            }
        }
        for (arg, param) in args.iter_mut().zip(params).filter(|(_, param)| param.convention.is_indirect()) {
            let place = self.find_place(AccessKind::Modify, |ty| ty == param.ty);
            *arg = match place.filter(|place| place.is_local() || self.one_in(3)) {
                Some(place) => {
                    self.builder.destroy(*arg);
                    self.open(&place, AccessKind::Modify)
                }
                None => self.variable(*arg, true),
            };
        }
        args.extend(last);
        args
    }

    fn apply(&mut self, callee: Value, signature: &FunctionType, args: ValueList) -> Option<Value> {
        let substitutions = Default::default();
        if signature.yields.is_some() {
            let begin = self.builder.push(Instruction::BeginApply { callee, substitutions, args });
            let [address, token] = self.builder.func[begin].results[..] else { unreachable!("it has two results") };
            self.locals.extend([Local::Coroutine(token), Local::Variable { address, is_own: false, is_locked: false }]);
            self.scoped(Self::block);
            return None;
        }
        let Some(thrown) = signature.error else {
            return Some(self.builder.value(Instruction::Apply { callee, substitutions, args }));
        };
        let [normal, error, done] = [(); 3].map(|()| self.builder.func.add_block());
        let [result, thrown, merged] = [(normal, signature.result()), (error, thrown), (done, signature.result())]
            .map(|(block, ty)| self.builder.param(block, ty, Ownership::Owned));
        self.builder.push(Instruction::TryApply { callee, substitutions, args, normal, error });
        self.builder.switch_to(error);
        if self.may_throw() && self.one_in(2) {
            self.throw(thrown);
        } else {
            self.builder.destroy(thrown);
            let fallback = self.scoped(|body| body.make(signature.result()));
            self.builder.jump(done, [fallback]);
        }
        self.builder.switch_to(normal);
        self.builder.jump(done, [result]);
        self.builder.switch_to(done);
        Some(merged)
    }
}

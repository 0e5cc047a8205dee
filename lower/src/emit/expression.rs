//! Expressions.

use silo_ir::{Instruction, StoreQualifier, Type, ValueList};

use super::cleanup::{Exit, Managed};
use super::convert::is_abstract;
use super::emitter::{Emitter, SOME};
use super::place::{Intent, is_place};
use crate::typed::{Expr, ExprKind, Stmt, TryKind};

fn is_stack_closure(expression: &Expr) -> bool {
    match &expression.kind {
        ExprKind::Convert(inner) => is_stack_closure(inner),
        kind => matches!(kind, ExprKind::Closure { is_escaping: false, .. }),
    }
}

impl<'a> Emitter<'a> {
    /// The value of a statement's whole expression. All its other temporaries are gone.
    pub fn evaluate(&mut self, expression: &'a Expr) -> Managed {
        self.whole(expression, |emitter| emitter.confined(|emitter| emitter.expression(expression)))
    }

    /// The value is valid until the scope ends, whatever happens to the variables that it came from.
    pub fn expression(&mut self, expression: &'a Expr) -> Managed {
        // Its statements would be skipped, and so would not declare what the rest of it uses.
        if self.has_left() && matches!(expression.kind, ExprKind::Sequence { .. }) {
            return self.undef(expression.ty);
        }
        self.at(expression.span, |emitter| {
            let ty = emitter.ty(expression.ty);
            let value = emitter.last_use(expression).unwrap_or_else(|| emitter.expression_of_type(expression, ty));
            emitter.retype(value, ty)
        })
    }

    fn expression_of_type(&mut self, expression: &'a Expr, ty: Type) -> Managed {
        use ExprKind::*;
        match &expression.kind {
            Integer(value) => self.integer(ty, *value).into(),
            Float(value) => self.add_managed(Instruction::FloatLiteral { ty, bits: value.to_bits() }),
            Text(text) => self.add_managed(Instruction::StringLiteral { text: *text }),
            String { make, .. } => self.expression(make),
            Metatype => self.add_managed(Instruction::Metatype { ty }),
            TypeOf(value) => self.dynamic_type(value, ty),
            Move(mention) => {
                let moved = if let Local(local) = mention.kind { self.move_out(local) } else { None };
                moved.unwrap_or_else(|| self.expression(mention))
            }

            Force(optional) if !is_place(optional) => self.unary(optional, Self::force),
            Element(tuple, index) if !is_place(tuple) => {
                self.unary(tuple, |emitter, tuple| emitter.destructure(tuple)[*index as usize])
            }
            Bind(optional) => self.unary(optional, Self::bind),
            Local(_) | Storage(_) | Element(..) | Force(_) => self.confined(|emitter| {
                let place = emitter.place(expression, Intent::Glance);
                emitter.read(&place)
            }),
            Tuple(elements) => {
                let elements: Vec<_> = elements.iter().map(|element| self.expression(element)).collect();
                self.aggregate(ty, &elements)
            }
            Case { case, payload } => self.case(ty, *case, payload.as_deref()),

            Call { callee, throws } => self.call(callee, *throws, ty),
            Delegate { callee, throws } => {
                self.scoped(|emitter| emitter.delegate(callee, *throws));
                self.unit()
            }
            CallNested { code, substitutions, args, throws } => {
                self.confined(|emitter| emitter.call_nested(*code, substitutions, args, *throws, ty))
            }
            Apply { function, args } => self.confined(|emitter| emitter.apply_value(function, args)),
            Closure { code, is_escaping } => self.closure(*code, *is_escaping, ty),
            Assign { target, value } => {
                self.assignment(target, value);
                self.unit()
            }

            Convert(value) => self.unary(value, |emitter, value| emitter.convert(value, ty)),
            TryCast(value) => self.inspect(value, |emitter, value| emitter.try_cast(value, ty.wrapped().unwrap_or(ty))),
            ForceCast(value) => self.unary(value, |emitter, value| emitter.force_cast(value, ty)),
            IsSome(optional) => self.is_some(optional, ty),
            Chain(value) => self.chain(value, ty),
            Conditional { condition, then, otherwise } => self.conditional(condition, [then, otherwise], ty),
            Branches(block) => {
                let done = self.exit_with(ty);
                let outer = self.targets.produce.replace(done);
                self.block(block);
                self.targets.produce = outer;
                if ty.is_unit() {
                    self.leave(done, &[])
                } else {
                    self.unreachable()
                }
                self.arrive(done)
            }
            // What a closure on the stack borrows from its capture list must last as long as it does.
            Sequence { statements, value } if is_stack_closure(value) => self.sequence(statements, value),
            Sequence { statements, value } => self.confined(|emitter| emitter.sequence(statements, value)),
            Try(TryKind::Propagate, value) | Postponed(value) => self.expression(value),
            Try(kind, value) => self.handled(*kind, value, ty),
            GenericFunction(_) | Inout(_) | Default | Open(_) | Discard => {
                self.unsupported("this expression as a value", ty)
            }
        }
    }

    fn unary(&mut self, operand: &'a Expr, emit: impl FnOnce(&mut Self, Managed) -> Managed) -> Managed {
        let value = self.expression(operand);
        emit(self, value)
    }

    /// Lends a value to `emit`, which runs none of the user's code.
    fn inspect(&mut self, operand: &'a Expr, emit: impl FnOnce(&mut Self, Managed) -> Managed) -> Managed {
        self.confined(|emitter| {
            let place = emitter.place(operand, Intent::Glance);
            let value = emitter.lend(&place);
            let value = emitter.retype(value, operand.ty);
            emit(emitter, value)
        })
    }

    fn dynamic_type(&mut self, value: &'a Expr, ty: Type) -> Managed {
        // An initialiser may ask before there is an instance.
        match self.construction.as_ref().and_then(|construction| construction.metatype) {
            Some(metatype) if self.is_self(value) => metatype,
            _ => self.inspect(value, |emitter, value| match emitter.type_of(value.value) {
                generic if is_abstract(generic) && !emitter.is_in_library() => {
                    emitter.call_library("_genericTypeOf", [generic].into_iter().collect(), &[value])
                }
                _ => emitter.add_managed(Instruction::ValueMetatype { ty, value: value.value }),
            }),
        }
    }

    fn is_some(&mut self, optional: &'a Expr, ty: Type) -> Managed {
        if let ExprKind::TryCast(operand) = &optional.kind
            && let (from, Some(target)) = (self.ty(operand.ty), self.ty(optional.ty).wrapped())
            && self.is_class(from)
            && self.is_class(target)
        {
            return self.inspect(operand, |emitter, value| {
                let value = emitter.add(Instruction::IsType { value: value.value, target });
                emitter.add_managed(Instruction::Struct { ty, fields: [value][..].into() })
            });
        }
        self.inspect(optional, |emitter, value| emitter.is_case(value.value, SOME, ty).into())
    }

    /// A tuple or a struct. It is borrowed, unless one of its parts is a temporary.
    pub fn aggregate(&mut self, ty: Type, parts: &[Managed]) -> Managed {
        let types: Vec<_> = self.ask(|declarations| declarations.field_types(ty).collect());
        let parts: Vec<_> = parts.iter().zip(types).map(|(&part, ty)| self.retype(part, ty)).collect();
        let is_owned = parts.iter().any(|part| part.is_temporary());
        let fields: ValueList =
            parts.iter().map(|&part| if is_owned { self.take(part) } else { self.borrow(part.value) }).collect();
        self.add_managed(match ty.as_tuple() {
            Some(_) => Instruction::Tuple { ty, elements: fields },
            None => Instruction::Struct { ty, fields },
        })
    }

    /// The elements of a tuple, which are temporaries if it is one.
    pub fn destructure(&mut self, tuple: Managed) -> Vec<Managed> {
        if !tuple.is_temporary() {
            let (count, whole) = (self.type_of(tuple.value).as_tuple().map_or(0, <[_]>::len), self.borrow(tuple.value));
            return (0..count as u32).map(|field| self.extract(whole, field)).collect();
        }
        let value = self.take(tuple);
        let inst = self.push(Instruction::DestructureTuple { value });
        self.func[inst].results.clone().into_iter().map(|element| self.manage(element)).collect()
    }

    fn case(&mut self, ty: Type, case: u32, payload: Option<&'a Expr>) -> Managed {
        let Some((payload, held)) = payload.zip(self.ask(|declarations| declarations.payload_type(ty, case))) else {
            return self.add_managed(Instruction::Enum { ty, case, payload: None });
        };
        let mut payload = self.expression(payload);
        if let Some(content) = held.box_content() {
            let (boxed, address) = self.new_box(content);
            self.store(payload, address, StoreQualifier::Init);
            payload = self.manage(boxed);
        }
        let payload = self.retype(payload, held);
        self.forwarding(payload, |payload| Instruction::Enum { ty, case, payload: Some(payload) })
    }

    /// What an optional wraps. If it is `nil`, so is the chain that it stands in.
    pub fn bind(&mut self, optional: Managed) -> Managed {
        self.unwrap_or(optional, |emitter| emitter.leave(emitter.targets.chain(), &[]))
    }

    fn chain(&mut self, value: &'a Expr, ty: Type) -> Managed {
        let (done, on_nil) = (self.exit_with(ty), self.exit());
        let outer = self.targets.chain.replace(on_nil);
        self.produce(value, done);
        self.targets.chain = outer;
        self.enter(on_nil.block);
        let none = self.none(ty);
        self.leave_with(done, none);
        self.arrive(done)
    }

    fn produce(&mut self, value: &'a Expr, exit: Exit) {
        self.scoped(|emitter| {
            let value = emitter.expression(value);
            emitter.leave_with(exit, value);
        });
    }

    fn conditional(&mut self, condition: &'a Expr, [then, otherwise]: [&'a Expr; 2], ty: Type) -> Managed {
        let (done, on_false) = (self.exit_with(ty), self.exit());
        self.test(condition, on_false);
        self.produce(then, done);
        self.enter(on_false.block);
        self.produce(otherwise, done);
        self.arrive(done)
    }

    fn sequence(&mut self, statements: &'a [Stmt], value: &'a Expr) -> Managed {
        statements.iter().for_each(|statement| self.statement(statement));
        self.expression(value)
    }

    /// `try?` and `try!`.
    fn handled(&mut self, kind: TryKind, value: &'a Expr, ty: Type) -> Managed {
        let (done, catch) = (self.exit_with(ty), self.exit_with(Type::error()).unwinding());
        let outer = self.targets.catch.replace(catch);
        self.produce(value, done);
        self.targets.catch = outer;
        self.handle(catch, |emitter, error| match kind {
            TryKind::Optional => {
                let none = emitter.none(ty);
                emitter.leave_with(done, none);
            }
            _ => _ = emitter.call_library("_unexpectedError", Default::default(), &[error]),
        });
        self.arrive(done)
    }

    /// Emits what happens to an error, if any comes to this exit. `handler` must leave.
    pub fn handle(&mut self, catch: Exit, handler: impl FnOnce(&mut Self, Managed)) {
        if self.is_target(catch.block) {
            self.scoped(|emitter| {
                let error = emitter.arrive(catch);
                handler(emitter, error);
            });
        }
    }
}

//! What is in scope at a point in a body, and how it is ended.

use fastrand::Rng;
use silo_ir::{Block, Builder, Instruction, Ownership, Type, Value};

use super::pick;
use super::plan::{Plan, Planned};

/// In instructions.
const LONG_FUNCTION: usize = 800;

pub struct Body<'a> {
    pub builder: Builder<'a>,
    pub rng: &'a mut Rng,
    pub plan: &'a Plan,
    /// The position of this function in the plan.
    pub index: usize,
    pub locals: Vec<Local>,
    /// The locals from here on belong to the innermost scope. Only they may be consumed, as nothing borrows them.
    scope_start: usize,
    /// How many more statements may be written.
    pub fuel: u32,
    /// Whether the code may call what the plan has, use globals and leave early.
    pub is_free: bool,
    pub innermost_loop: Option<Loop>,
}

#[derive(Clone, Copy)]
pub enum Local {
    /// Destroyed if it is owned.
    Value(Value),
    Borrow(Value),
    /// Initialised memory that nothing else can reach. `is_own` if it is a stack slot to be destroyed and freed.
    Variable {
        address: Value,
        is_own: bool,
        is_locked: bool,
    },
    Access(Value),
    Coroutine(Value),
    Moved,
}

#[derive(Clone, Copy)]
pub struct Loop {
    /// Takes the value that the loop carries.
    pub exit: Block,
    pub carried: Type,
    pub first_local: usize,
}

impl<'a> Body<'a> {
    pub fn new(builder: Builder<'a>, rng: &'a mut Rng, plan: &'a Plan, index: usize) -> Self {
        let local = |&param: &Value| match builder.type_of(param).is_address() {
            true => Local::Variable { address: param, is_own: false, is_locked: false },
            false => Local::Value(param),
        };
        let locals = builder.func.params(builder.func.entry()).iter().map(local).collect();
        Self { builder, rng, plan, index, locals, scope_start: 0, fuel: 0, is_free: true, innermost_loop: None }
    }

    pub fn planned(&self) -> &'a Planned {
        &self.plan.functions[self.index]
    }

    /// Whether the function should be finished with as little more as will do.
    pub fn is_long(&self) -> bool {
        self.builder.func.inst_capacity() > LONG_FUNCTION
    }

    /// True one time in `odds`.
    pub fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(..odds) == 0
    }

    pub fn any_type(&mut self) -> Type {
        self.plan.types[self.rng.usize(..self.plan.types.len())]
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.builder.type_of(value)
    }

    pub fn ownership(&self, value: Value) -> Ownership {
        self.builder.func[value].ownership
    }

    /// Runs `write` in a new scope, and then ends what it left there.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.unwinding(|body| {
            let result = write(body);
            body.end_locals(body.scope_start, false);
            result
        })
    }

    /// As [`Self::scoped`], for code that ends the locals itself.
    pub fn unwinding<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.clone();
        let outer_start = std::mem::replace(&mut self.scope_start, outer.len());
        let result = write(self);
        (self.locals, self.scope_start) = (outer, outer_start);
        result
    }

    /// Writes the ends of the locals from `first` on, last first. They stay in scope for other paths.
    pub fn end_locals(&mut self, first: usize, is_throwing: bool) {
        for index in (first..self.locals.len()).rev() {
            let end = match self.locals[index] {
                Local::Value(value) if self.ownership(value) == Ownership::Owned => Instruction::DestroyValue { value },
                Local::Borrow(value) => Instruction::EndBorrow { value },
                Local::Variable { address, is_own: true, .. } => {
                    self.builder.push(Instruction::DestroyAddr { address });
                    Instruction::DeallocStack { address }
                }
                Local::Access(access) => Instruction::EndAccess { access },
                Local::Coroutine(token) if is_throwing => Instruction::AbortApply { token },
                Local::Coroutine(token) => Instruction::EndApply { token },
                Local::Value(_) | Local::Variable { .. } | Local::Moved => continue,
            };
            self.builder.push(end);
        }
    }

    /// Puts a value in the innermost scope.
    pub fn keep(&mut self, value: Value) -> Value {
        self.locals.push(Local::Value(value));
        value
    }

    /// A guaranteed view that lasts to the end of the innermost scope, which must not be the value's own.
    pub fn borrow(&mut self, value: Value) -> Value {
        if self.ownership(value) != Ownership::Owned {
            return value;
        }
        let borrow = self.builder.value(Instruction::BeginBorrow { value });
        self.locals.push(Local::Borrow(borrow));
        borrow
    }

    /// A value in scope whose type is wanted.
    pub fn find_value(&mut self, is_wanted: impl Fn(Type) -> bool) -> Option<Value> {
        let values = self.locals.iter().filter_map(|local| match *local {
            Local::Value(value) | Local::Borrow(value) => Some(value),
            _ => None,
        });
        let values: Vec<_> = values.filter(|&value| is_wanted(self.type_of(value))).collect();
        pick(self.rng, &values)
    }

    /// Takes an owned value out of the innermost scope, for the caller to consume.
    pub fn take_value(&mut self, is_wanted: impl Fn(Type) -> bool) -> Option<Value> {
        let owned = (self.scope_start..self.locals.len()).filter_map(|index| match self.locals[index] {
            Local::Value(value) if self.ownership(value) == Ownership::Owned => Some((index, value)),
            _ => None,
        });
        let owned: Vec<_> = owned.filter(|&(_, value)| is_wanted(self.type_of(value))).collect();
        let (index, value) = pick(self.rng, &owned)?;
        self.locals[index] = Local::Moved;
        Some(value)
    }
}

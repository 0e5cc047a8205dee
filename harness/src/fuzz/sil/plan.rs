//! The types, globals and signatures of a random program.

use fastrand::Rng;
use silo_ir::{
    Case, Class, Field, FunctionType, Global, Module, Nominal, NominalKind, Parameter, ParameterConvention,
    Representation, Strength, Symbol, Type, TypeKind, sym,
};

use super::statements::Statement;
use super::{int, pick};

pub struct Plan {
    /// What a variable may be. A value of each can be made from those before it.
    pub types: Vec<Type>,
    pub classes: Vec<Type>,
    pub globals: Vec<(Symbol, Type)>,
    /// `main` is last.
    pub functions: Vec<Planned>,
    /// Each kind of statement, as often as its weight.
    pub statements: Vec<Statement>,
}

pub struct Planned {
    pub name: Symbol,
    pub ty: Type,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    /// The code of a closure of this type.
    Closure(Type),
    /// Introduced or overridden by this class, with this selector.
    Method(Type, Symbol),
    Deinit,
    Main,
}

struct Planner<'a> {
    rng: &'a mut Rng,
    module: &'a mut Module,
    plan: Plan,
    /// Out of four: how often a class has a `deinit`, and how often a field is weak.
    deinit_odds: u8,
    weak_odds: u8,
}

impl Plan {
    /// Adds the declarations, globals and tables to `module`.
    pub fn new(rng: &mut Rng, module: &mut Module) -> Self {
        let statements = Statement::draw_weights(rng);
        let plan = Self { types: vec![int()], classes: vec![], globals: vec![], functions: vec![], statements };
        let (deinit_odds, weak_odds) = (rng.u8(0..=4), rng.u8(0..=1));
        let mut planner = Planner { rng, module, plan, deinit_odds, weak_odds };
        planner.add_class();
        (0..planner.rng.usize(1..9)).for_each(|_| planner.add_type());
        (0..planner.rng.usize(..3)).for_each(|_| planner.add_global());
        (0..planner.rng.usize(1..6)).for_each(|_| planner.add_plain_function());
        let main = FunctionType::new(Representation::Thin, Vec::new(), Type::unit());
        planner.plan.functions.push(Planned {
            name: Module::entry_name(),
            ty: Type::function(main),
            purpose: Purpose::Main,
        });
        planner.plan
    }
}

impl Planner<'_> {
    fn any_type(&mut self) -> Type {
        self.plan.types[self.rng.usize(..self.plan.types.len())]
    }

    fn add_type(&mut self) {
        let ty = match self.rng.u8(..12) {
            0..=2 => return self.add_class(),
            3 => {
                let (name, fields) = (self.next_name("Struct"), self.fields(1, None));
                self.declare(name, NominalKind::Struct(fields))
            }
            4 | 5 => self.add_enum(),
            6 => Type::optional(self.any_type()),
            7 => Type::tuple([self.any_type(), self.any_type()]),
            8 => self.add_closure(),
            9 => Type::existential(self.rng.bool().then_some(sym!("AnyObject"))),
            10 => self.any_type().boxed(),
            _ => Type::nominal(sym!("List"), [self.any_type()]),
        };
        self.plan.types.push(ty);
    }

    fn next_name(&self, kind: &str) -> Symbol {
        format!("{kind}{}", self.module.declarations.nominals.len()).into()
    }

    fn declare(&mut self, name: Symbol, kind: NominalKind) -> Type {
        let reflected_name = format!("main.{name}").into();
        let nominal = Nominal { reflected_name, param_names: Vec::new(), requirements: Vec::new(), kind };
        self.module.declarations.nominals.insert(name, nominal);
        Type::nominal(name, [])
    }

    /// `own` is the class that they belong to, which they may refer to.
    fn fields(&mut self, least: usize, own: Option<Type>) -> Vec<Field> {
        let count = least + self.rng.usize(..3);
        let field = |index| {
            let target = own.or(pick(self.rng, &self.plan.classes)).expect("a class is declared first");
            let held = |strength, referent| Type::new(TypeKind::Reference { strength, referent });
            let ty = match self.rng.u8(..16) {
                odds if odds < 3 * self.weak_odds => held(Strength::Weak, Type::optional(target)),
                3 if self.weak_odds > 0 && own.is_none() => held(Strength::Unowned, target),
                4..=7 => Type::optional(target),
                _ => self.any_type(),
            };
            Field { name: format!("field{index}").into(), ty, is_let: own.is_some() && self.rng.u8(..3) == 0 }
        };
        (0..count).map(field).collect()
    }

    fn add_class(&mut self) {
        let name = self.next_name("Class");
        let class = Type::nominal(name, []);
        let is_open = |ty: &Type| self.module.declarations.class(*ty).is_some_and(|class| !class.is_final);
        let open: Vec<_> = self.plan.classes.iter().copied().filter(is_open).collect();
        let superclass = pick(self.rng, &open).filter(|_| self.rng.bool());
        let mut fields = self.fields(0, Some(class));
        if superclass.is_none() {
            fields.insert(0, Field { name: sym!("id"), ty: int(), is_let: self.rng.bool() });
        }
        let is_final = self.rng.u8(..3) == 0;
        if is_final && self.rng.bool() {
            fields.iter_mut().for_each(|field| field.is_let = true);
        }
        self.declare(name, NominalKind::Class(Class { superclass, is_final, fields, tail: None }));
        self.plan.types.push(class);
        self.plan.classes.push(class);
        self.add_table(class, superclass);
    }

    fn add_table(&mut self, class: Type, superclass: Option<Type>) {
        let receiver = Parameter::new(class, ParameterConvention::Guaranteed);
        let mut table = silo_ir::VTable::default();
        if self.rng.u8(..4) < self.deinit_odds {
            let signature = FunctionType::new(Representation::Method, vec![receiver], Type::unit());
            table.deinit = Some(self.add_function("deinit", signature, Purpose::Deinit));
        }
        let inherited = self.plan.functions.iter().find_map(|planned| match planned.purpose {
            Purpose::Method(owner, selector) if Some(owner) == superclass => {
                Some((selector, planned.ty.as_function()?))
            }
            _ => None,
        });
        let (selector, mut signature) = match inherited {
            Some((selector, signature)) => (selector, signature.clone()),
            None => (format!("of{class}").into(), self.signature(Representation::Method, Some(receiver))),
        };
        signature.params.last_mut().into_iter().for_each(|last| *last = receiver);
        if self.rng.u8(..4) > 0 {
            table.methods.insert(selector, self.add_function("method", signature, Purpose::Method(class, selector)));
        }
        self.module.vtables.insert(class, table);
    }

    /// The first case ends the recursion of any indirect one.
    fn add_enum(&mut self) -> Type {
        let name = self.next_name("Enum");
        let count = self.rng.usize(1..5);
        let case = |index| {
            let is_indirect = index > 0 && self.rng.u8(..4) == 0;
            let payload = match is_indirect {
                true => Some(Type::tuple([self.any_type(), Type::nominal(name, [])])),
                false => (self.rng.u8(..4) > 0).then(|| self.any_type()),
            };
            Case { name: format!("case{index}").into(), payload, is_indirect }
        };
        let cases = (0..count).map(case).collect();
        self.declare(name, NominalKind::Enum(cases))
    }

    fn add_closure(&mut self) -> Type {
        let signature = self.signature(Representation::Thick(ParameterConvention::Guaranteed), None);
        let ty = Type::function(signature.clone());
        for _ in 0..self.rng.usize(1..3) {
            let mut code = FunctionType { representation: Representation::Thin, ..signature.clone() };
            for _ in 0..self.rng.usize(..3) {
                code.params.push(Parameter::new(self.any_type(), ParameterConvention::Guaranteed));
            }
            self.add_function("closure", code, Purpose::Closure(ty));
        }
        ty
    }

    fn signature(&mut self, representation: Representation, last: Option<Parameter>) -> FunctionType {
        use ParameterConvention::*;
        let count = self.rng.usize(..4);
        let param = |_| Parameter::new(self.any_type(), [Guaranteed, Guaranteed, Owned, Inout][self.rng.usize(..4)]);
        let params = (0..count).map(param).chain(last).collect();
        let result = if self.rng.u8(..4) == 0 { Type::unit() } else { self.any_type() };
        let error = (self.rng.u8(..5) == 0).then(Type::error);
        FunctionType { error, ..FunctionType::new(representation, params, result) }
    }

    fn add_plain_function(&mut self) {
        let mut signature = self.signature(Representation::Thin, None);
        if self.rng.u8(..6) == 0 {
            let yields = Some(Parameter::new(self.any_type(), ParameterConvention::Inout));
            signature = FunctionType { yields, results: Vec::new(), error: None, ..signature };
        }
        self.add_function("function", signature, Purpose::Plain);
    }

    fn add_function(&mut self, kind: &str, signature: FunctionType, purpose: Purpose) -> Symbol {
        let name = format!("{kind}{}", self.plan.functions.len()).into();
        self.plan.functions.push(Planned { name, ty: Type::function(signature), purpose });
        name
    }

    fn add_global(&mut self) {
        let (name, ty) = (format!("global{}", self.plan.globals.len()).into(), self.any_type());
        self.module.globals.insert(name, Global::zeroed(ty, false));
        self.plan.globals.push((name, ty));
    }
}

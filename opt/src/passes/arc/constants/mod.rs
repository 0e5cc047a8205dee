//! Makes constant objects immortal, and builds each once: the cases of indirect enums, and tables that are only read.
//!
//! ```text
//! %box = alloc_box ${ var Int }
//! store %zero to [trivial] %content        =>    %global = global_addr @constant.0
//! %e = enum $Expr, #Expr.constant, %box          %e = load_immortal %global
//! ```
//!
//! The entry point builds the object before anything else runs. It is never unique and never freed, so code that names
//! it does not count it. Sound because the box of an enum and the buffer of an array have no identity, and never change
//! while they are shared. Equal constants share one global.
//!
//! A case that is constant but for a block parameter, as in `.number(found ? 1 : 0)`, is chosen by the branches that
//! pass the parameter. Code that runs only once is left alone. Linear in the program.

mod cases;
mod tables;
mod value;

use silo_ir::analysis::Uses;
use silo_ir::{Builder, Function, Global, Inst, Instruction, Module, OrderedMap, StoreQualifier, Symbol, Type, Value};

use crate::analysis::{CallGraph, loop_membership};
use crate::passes::program::Plans;
use crate::{Editor, Log};
use cases::Case;
use tables::Table;
use value::Constant;

struct Site {
    /// The `enum` that wraps a box, or the allocation of a buffer.
    maker: Inst,
    /// Absent if it cannot be shared.
    shape: Option<Shape>,
}

enum Shape {
    Case(Case),
    Table(Table),
}

/// The global that holds each constant, with its type.
#[derive(Default)]
struct Globals(OrderedMap<Constant, (Symbol, Type)>);

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_whole() || !module.functions[&Module::entry_name()].has_ownership() {
        return;
    }
    let call_graph = CallGraph::new(module);
    let may_repeat =
        |func: &Function| module.functions.get_index_of(&func.name).is_some_and(|index| call_graph.may_repeat(index));
    let mut globals = Globals::default();
    let mut names = (0..)
        .map(|number| Symbol::from(format!("constant.{number}")))
        .filter(|name| !module.globals.contains_key(name));
    let plans = Plans::new(module, |func| sites(func, may_repeat(func))).retain(module, |func, site| {
        let Some(shape) = &site.shape else {
            log.missed(func[site.maker].location, "made an object anew: it is not constant, or may be changed");
            return false;
        };
        let is_allowed = log.allow(func[site.maker].location, "shared a constant");
        for constant in shape.constants().iter().filter(|_| is_allowed) {
            let fresh = || (names.next().expect("numbers do not run out"), func[func.result(site.maker)].ty);
            globals.0.entry(constant.clone()).or_insert_with(fresh);
        }
        is_allowed
    });
    plans.apply(module, |func, sites| sites.into_iter().rev().for_each(|site| site.share(func, &globals)));
    globals.define(module);
}

fn sites(func: &Function, may_repeat: bool) -> Vec<Site> {
    let is_maker = |&inst: &Inst| match func[inst].instruction {
        Instruction::Enum { payload: Some(payload), .. } => func[payload].ty.box_content().is_some(),
        Instruction::AllocRef { tail_count: Some(count), .. } => {
            matches!(func.defining_instruction(count), Some(Instruction::IntegerLiteral { .. }))
        }
        _ => false,
    };
    let blocks = func.block_order.iter().zip(loop_membership(func)).filter(|&(_, in_loop)| may_repeat || in_loop);
    let makers: Vec<Inst> = blocks.flat_map(|(&block, _)| func.insts(block)).filter(is_maker).collect();
    if makers.is_empty() || !func.has_ownership() {
        return Vec::new();
    }
    let (uses, cfg) = (Uses::new(func), Default::default());
    let shape = |maker: Inst| match func[maker].instruction {
        Instruction::Enum { .. } => Case::at(func, &uses, &cfg, maker).map(Shape::Case),
        _ => Table::at(func, &uses, maker).map(Shape::Table),
    };
    makers.into_iter().map(|maker| Site { maker, shape: shape(maker) }).collect()
}

impl Shape {
    fn constants(&self) -> &[Constant] {
        match self {
            Self::Case(case) => &case.constants,
            Self::Table(table) => std::slice::from_ref(&table.constant),
        }
    }
}

impl Site {
    fn share(self, func: &mut Editor<'_>, globals: &Globals) {
        match self.shape.expect("a site that is kept has a shape") {
            Shape::Case(case) => case.share(func, self.maker, globals),
            Shape::Table(table) => table.share(func, self.maker, globals),
        }
    }
}

impl Globals {
    fn load(&self, func: &mut Editor<'_>, user: Inst, constant: &Constant) -> Value {
        let (name, ty) = self.0[constant];
        func.before(user, |builder| {
            let address = builder.value(Instruction::GlobalAddr { name, ty });
            builder.value(Instruction::LoadImmortal { address })
        })
    }

    fn define(self, module: &mut Module) {
        let main = &mut module.functions[&Module::entry_name()];
        let start = main.first_inst(main.entry()).expect("a block has a terminator");
        let mut builder = Builder::before(main, &module.declarations, start);
        for (constant, (name, ty)) in self.0 {
            module.globals.insert(name, Global::zeroed(ty, true));
            let (value, address) = (constant.build(&mut builder), builder.value(Instruction::GlobalAddr { name, ty }));
            builder.store(value, address, StoreQualifier::Init);
        }
    }
}

/// Removes a store that filled an object which is now shared.
fn drop_store(func: &mut Editor<'_>, store: Inst) {
    let content = func[store].instruction.operands()[0];
    func.before(store, |builder| builder.destroy(content));
    func.remove(store);
}

//! Builds constant objects once, when the program starts: the cases of indirect enums, and tables that are only read.
//!
//! ```text
//! %box = alloc_box ${ var Int }
//! store %zero to [trivial] %content        =>    %global = global_addr @constant.0
//! %e = enum $Expr, #Expr.constant, %box          %e = load [copy] %global
//! ```
//!
//! A global holds the object for ever, so it is never unique and never freed. Sound because the box of an enum and the
//! buffer of an array have no identity, and never change while they are shared. Equal constants share one global. Code
//! that runs only once is left alone. Linear in the program.

mod tables;
mod value;

use silo_ir::analysis::Uses;
use silo_ir::{
    Builder, Function, Global, Inst, Instruction, LoadQualifier, Module, OrderedMap, StoreQualifier, Symbol,
};

use crate::analysis::{CallGraph, loop_membership};
use crate::passes::program::{Plans, is_whole};
use crate::{Editor, Log};
use tables::Table;
use value::Constant;

struct Site {
    /// The `enum` that wraps a box, or the allocation of a buffer.
    maker: Inst,
    shape: Shape,
    global: Option<Symbol>,
}

enum Shape {
    Case(Constant),
    Table(Table),
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !is_whole(module) || !module.functions[&Module::entry_name()].has_ownership() {
        return;
    }
    let call_graph = CallGraph::new(module);
    let may_repeat =
        |func: &Function| module.functions.get_index_of(&func.name).is_some_and(|index| call_graph.may_repeat(index));
    let mut globals = OrderedMap::default();
    let mut names = (0..)
        .map(|number| Symbol::from(format!("constant.{number}")))
        .filter(|name| !module.globals.contains_key(name));
    let plans = Plans::new(module, |func| sites(func, may_repeat(func))).retain(module, |func, site| {
        let is_allowed = log.allow(func[site.maker].location, "shared a constant");
        if is_allowed {
            let (Shape::Case(constant) | Shape::Table(Table { constant, .. })) = &site.shape;
            let fresh = || (names.next().expect("numbers do not run out"), func[func.result(site.maker)].ty);
            site.global = Some(globals.entry(constant.clone()).or_insert_with(fresh).0);
        }
        is_allowed
    });
    plans.apply(module, |func, sites| sites.into_iter().rev().for_each(|site| site.share(func)));

    let main = &mut module.functions[&Module::entry_name()];
    let start = main.first_inst(main.entry()).expect("a block has a terminator");
    let mut builder = Builder::before(main, &module.declarations, start);
    for (constant, (name, ty)) in globals {
        module.globals.insert(name, Global::zeroed(ty, true));
        let (value, address) = (constant.build(&mut builder), builder.value(Instruction::GlobalAddr { name, ty }));
        builder.store(value, address, StoreQualifier::Init);
    }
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
    let uses = Uses::new(func);
    let shape = |maker: Inst| match func[maker].instruction {
        Instruction::Enum { .. } => Constant::of(func, &uses, func.result(maker)).map(Shape::Case),
        _ => Table::at(func, &uses, maker).map(Shape::Table),
    };
    makers.into_iter().filter_map(|maker| Some(Site { maker, shape: shape(maker)?, global: None })).collect()
}

impl Site {
    fn share(self, func: &mut Editor<'_>) {
        let (name, ty) = (self.global.expect("a site that is kept has a global"), func[func.result(self.maker)].ty);
        let operand = func[self.maker].instruction.operands()[0];
        let shared = func.before(self.maker, |builder| {
            let address = builder.value(Instruction::GlobalAddr { name, ty });
            builder.load(address, LoadQualifier::Copy)
        });
        func.replace_inst(self.maker, shared);
        match self.shape {
            Shape::Case(_) => {
                let projection = func.users(operand)[0];
                drop_store(func, func.users(func.result(projection))[0]);
                [projection].into_iter().chain(func.defining_inst(operand)).for_each(|inst| func.remove(inst));
            }
            Shape::Table(table) => {
                table.stores.into_iter().for_each(|store| drop_store(func, store));
                for (load, value) in table.sizes {
                    func.set(load, Instruction::IntegerLiteral { ty: func[func.result(load)].ty, value });
                }
            }
        }
    }
}

fn drop_store(func: &mut Editor<'_>, store: Inst) {
    let content = func[store].instruction.operands()[0];
    func.before(store, |builder| builder.destroy(content));
    func.remove(store);
}

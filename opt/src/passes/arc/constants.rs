//! Builds each constant of an indirect enum once, when the program starts.
//!
//! ```text
//! %box = alloc_box ${ var Int }
//! store %zero to [trivial] %content        =>    %global = global_addr @constant.0
//! %e = enum $Expr, #Expr.constant, %box          %e = load [copy] %global
//! ```
//!
//! A global holds the value for ever, so its box is never unique and never freed. Sound because such a box has no
//! identity and never changes while it is shared. Equal constants share one global. Linear in the program.

use silo_ir::analysis::Uses;
use silo_ir::{
    Builder, Function, Global, Inst, Instruction, LoadQualifier, Module, OrderedMap, StoreQualifier, Symbol, Value,
};

use crate::analysis::underlying;
use crate::passes::program::{Plans, is_whole};
use crate::{Editor, Log};

/// Deeper values are built where they stand, from shared parts.
const DEEPEST: u32 = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Constant {
    /// An instruction with placeholders for its operands, and the constants that they are.
    Made(Instruction, Vec<Constant>),
    Boxed(Box<Constant>),
}

struct Site {
    /// The `enum` that wraps the box.
    wrapper: Inst,
    constant: Constant,
    global: Option<Symbol>,
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !is_whole(module) || !module.functions[&Module::entry_name()].has_ownership() {
        return;
    }
    let mut globals = OrderedMap::default();
    let mut names = (0..)
        .map(|number| Symbol::from(format!("constant.{number}")))
        .filter(|name| !module.globals.contains_key(name));
    let plans = Plans::new(module, sites).retain(module, |func, site| {
        let is_allowed = log.allow(func[site.wrapper].location, "shared a constant");
        if is_allowed {
            let ty = func[func.result(site.wrapper)].ty;
            site.global = Some(
                globals
                    .entry(site.constant.clone())
                    .or_insert_with(|| (names.next().expect("numbers do not run out"), ty))
                    .0,
            );
        }
        is_allowed
    });
    plans.apply(module, |func, sites| sites.into_iter().rev().for_each(|site| share(func, site)));

    let main = &mut module.functions[&Module::entry_name()];
    let start = main.first_inst(main.entry()).expect("a block has a terminator");
    let mut builder = Builder::before(main, &module.declarations, start);
    for (constant, (name, ty)) in globals {
        module.globals.insert(name, Global { ty, is_let: true });
        let (value, address) = (constant.build(&mut builder), builder.value(Instruction::GlobalAddr { name, ty }));
        builder.store(value, address, StoreQualifier::Init);
    }
}

/// The entry point runs once, so it would gain nothing outside its loops, and it is where the constants are built.
fn sites(func: &Function) -> Vec<Site> {
    let is_boxing = |&inst: &Inst| matches!(func[inst].instruction, Instruction::Enum { payload: Some(payload), .. } if func[payload].ty.box_content().is_some());
    let runs_once = |inst: Inst| func.name == Module::entry_name() && func.block_of(inst) == Some(func.entry());
    let wrappers: Vec<Inst> = func.all_insts().filter(is_boxing).filter(|&inst| !runs_once(inst)).collect();
    if wrappers.is_empty() || !func.has_ownership() {
        return Vec::new();
    }
    let uses = Uses::new(func);
    let site =
        |wrapper| Some(Site { wrapper, constant: Constant::of(func, &uses, func.result(wrapper), 0)?, global: None });
    wrappers.into_iter().filter_map(site).collect()
}

impl Constant {
    fn of(func: &Function, uses: &Uses, value: Value, depth: u32) -> Option<Self> {
        use Instruction::*;
        let mut instruction = func.defining_instruction(underlying(func, value)).filter(|_| depth < DEEPEST)?.clone();
        let inner = |part: Value| Self::of(func, uses, part, depth + 1);
        match instruction {
            AllocBox { .. } => Some(Self::Boxed(inner(filling(func, uses, value)?)?.into())),
            IntegerLiteral { .. }
            | FloatLiteral { .. }
            | Struct { .. }
            | Tuple { .. }
            | Enum { .. }
            | ValueToBridgeObject { .. }
            | EmptyRef { .. } => {
                let parts = instruction.operands().into_iter().map(inner).collect::<Option<_>>()?;
                instruction.for_each_operand_mut(|operand| *operand = Value::placeholder());
                Some(Self::Made(instruction, parts))
            }
            _ => None,
        }
    }

    fn build(&self, builder: &mut Builder<'_>) -> Value {
        match self {
            Self::Made(instruction, parts) => {
                let (mut instruction, mut parts) = (instruction.clone(), parts.iter());
                instruction.for_each_operand_mut(|operand| {
                    *operand = parts.next().expect("each operand has a part").build(builder)
                });
                builder.value(instruction)
            }
            Self::Boxed(content) => {
                let content = content.build(builder);
                let value = builder.value(Instruction::AllocBox { ty: builder.type_of(content).boxed() });
                let address = builder.value(Instruction::ProjectBox { value });
                builder.store(content, address, StoreQualifier::Init);
                value
            }
        }
    }
}

/// The value that fills a new box, if nothing else is done with it before it goes into an enum.
fn filling(func: &Function, uses: &Uses, cell: Value) -> Option<Value> {
    let [first, second] = uses.of(cell) else { return None };
    let projection = match (&func[first.inst].instruction, &func[second.inst].instruction) {
        (Instruction::ProjectBox { .. }, Instruction::Enum { .. }) => first.inst,
        _ => return None,
    };
    let store = uses.single_user(func.result(projection))?.inst;
    if let Instruction::Store { value, .. } = func[store].instruction { Some(value) } else { None }
}

fn share(func: &mut Editor<'_>, site: Site) {
    let (name, ty) = (site.global.expect("a site that is kept has a global"), func[func.result(site.wrapper)].ty);
    let cell = func[site.wrapper].instruction.operands()[0];
    let shared = func.before(site.wrapper, |builder| {
        let address = builder.value(Instruction::GlobalAddr { name, ty });
        builder.load(address, LoadQualifier::Copy)
    });
    func.replace_inst(site.wrapper, shared);
    let projection = func.users(cell)[0];
    let store = func.users(func.result(projection))[0];
    let content = func[store].instruction.operands()[0];
    func.before(store, |builder| builder.destroy(content));
    [store, projection].into_iter().chain(func.defining_inst(cell)).for_each(|inst| func.remove(inst));
}

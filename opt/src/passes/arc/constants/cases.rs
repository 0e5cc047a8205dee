//! Finds the indirect cases of enums whose payloads are constant.

use std::cell::OnceCell;

use silo_ir::analysis::{Cfg, Uses};
use silo_ir::{Function, Inst, Instruction, Ownership, Value};

use super::value::{Constant, Evaluator};
use super::{Globals, drop_store};
use crate::Editor;

pub struct Case {
    /// One for each of the branches, if there are any, and otherwise just one.
    pub constants: Vec<Constant>,
    /// Those that pass the block parameter on which the payload depends.
    branches: Vec<Inst>,
}

impl Case {
    pub fn at(func: &Function, uses: &Uses, cfg: &OnceCell<Cfg>, maker: Inst) -> Option<Self> {
        let evaluate = |choice| Evaluator { func, uses, choice }.evaluate(func.result(maker));
        let variable = match evaluate(None) {
            Ok(constant) => return Some(Self { constants: vec![constant], branches: Vec::new() }),
            Err(variable) => variable,
        };
        let join = func.defining_block(variable).filter(|&block| block != func.entry())?;
        let position = func.params(join).iter().position(|&param| param == variable)?;
        let mut case = Self { constants: Vec::new(), branches: Vec::new() };
        for &before in cfg.get_or_init(|| Cfg::new(func)).predecessors(join) {
            let branch = func.last_inst(before)?;
            let Instruction::Br { target } = &func[branch].instruction else { return None };
            case.constants.push(evaluate(Some((variable, target.args[position]))).ok()?);
            case.branches.push(branch);
        }
        Some(case).filter(|case| !case.branches.is_empty())
    }

    pub fn share(self, func: &mut Editor<'_>, maker: Inst, globals: &Globals) {
        let (cell, shared) = (func[maker].instruction.operands()[0], self.load(func, maker, globals));
        func.replace_inst(maker, shared);
        let projection = func.users(cell)[0];
        drop_store(func, func.users(func.result(projection))[0]);
        [projection].into_iter().chain(func.defining_inst(cell)).for_each(|inst| func.remove(inst));
    }

    fn load(&self, func: &mut Editor<'_>, maker: Inst, globals: &Globals) -> Value {
        let Some(&first) = self.branches.first() else { return globals.load(func, maker, &self.constants[0]) };
        let (join, ty) = (func[first].instruction.successors()[0], func[func.result(maker)].ty);
        for (&branch, constant) in self.branches.iter().zip(&self.constants) {
            let chosen = globals.load(func, branch, constant);
            func.push_argument(branch, chosen);
        }
        func.add_param(join, ty, Ownership::None)
    }
}

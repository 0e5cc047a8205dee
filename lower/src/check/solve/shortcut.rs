//! `print` of one `String`, which needs no array and no box.
//!
//! It is taken once the statement is solved. An overload would keep `Any` from being the argument's context, which
//! `print(count ?? "none")` needs.

use silo_ir::sym;

use super::arguments::match_arguments;
use super::{Argument, Choice, Solver, Target};
use crate::check::special;
use crate::typed::{Member, Program};

impl Solver<'_> {
    pub fn shortcut(&self, choice: &Choice, args: impl Iterator<Item = Argument>) -> Option<Choice> {
        let (chosen, _) = self.checker.header(choice.target.member()?)?;
        if chosen.name != sym!("print") || !self.checker.index.is_library(chosen.span) {
            return None;
        }
        let (id, args) = (self.checker.library_function("_printText"), args.collect::<Vec<_>>());
        let params = self.checker.func(id).header.params.clone();
        let slots = match_arguments(&params, &args).filter(|_| self.resolve(args[0].ty) == special::string())?;
        Some(Choice {
            target: Target::Member(Member::Func(id)),
            params,
            slots,
            substitutions: Default::default(),
            ..*choice
        })
    }
}

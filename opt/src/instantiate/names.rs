//! Readable names for instances, which differ even where types are spelled alike.

use rustc_hash::FxHashSet;
use silo_ir::{Symbol, Type};

#[derive(Default)]
pub struct Names {
    taken: FxHashSet<Symbol>,
}

impl Names {
    pub fn avoiding(taken: impl IntoIterator<Item = Symbol>) -> Self {
        Self { taken: taken.into_iter().collect() }
    }

    /// `base<A, B>`, with a number after it if that is taken.
    pub fn fresh(&mut self, base: Symbol, args: &[Type]) -> Symbol {
        let args: Vec<_> = args.iter().map(Type::to_string).collect();
        let text = if args.is_empty() { base.to_string() } else { format!("{base}<{}>", args.join(", ")) };
        let numbered = (2..).map(|number| Symbol::from(format!("{text}#{number}")));
        let mut candidates = std::iter::once(Symbol::new(&text)).chain(numbered);
        candidates.find(|&name| self.taken.insert(name)).expect("there is no end of numbers")
    }
}

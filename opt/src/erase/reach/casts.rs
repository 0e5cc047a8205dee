//! Follows a `dynamic_cast` as `erased_cast` would run it.

use silo_ir::{Module, Type, TypeList};

use super::{Reach, unknown};
use crate::erase::callable::Callable;
use crate::erase::representation::{is_abstract, split_head};
use crate::instantiate::Fact;
use crate::instantiate::casts::{goes_part_by_part, is_any_hashable, optional_layers};

/// What a cast does when one test of the dynamic type has failed. The first that applies is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CastStep {
    /// The target has more optionals around it than the source.
    Wrap,
    FromAnyHashable,
    PartByPart,
    Unwrap,
    ToAnyHashable,
}

impl CastStep {
    /// The step that [`Callable::CastParts`] with these types is.
    pub fn of(from: Type, to: Type) -> Self {
        match (is_abstract(from), is_abstract(to)) {
            (true, _) if is_any_hashable(to) => Self::ToAnyHashable,
            (true, _) => Self::Wrap,
            (_, true) if is_any_hashable(from) => Self::FromAnyHashable,
            (_, true) => Self::Unwrap,
            (false, false) => Self::PartByPart,
        }
    }

    fn after_wrap(generic: &Module, from: Type, to: Type) -> Option<Self> {
        match () {
            () if is_any_hashable(from) => Some(Self::FromAnyHashable),
            () if goes_part_by_part(generic, from, to) => Some(Self::PartByPart),
            () if from.wrapped().is_some() => Some(Self::Unwrap),
            () => is_any_hashable(to).then_some(Self::ToAnyHashable),
        }
    }

    /// The body for this step, which knows only the heads that it looks at, and its generic arguments.
    fn call(self, from: Type, to: Type) -> (Callable, TypeList) {
        let mut args = TypeList::new();
        let mut pattern = |ty, knows_head| {
            let (pattern, parts) = match knows_head {
                true => split_head(ty, args.len()),
                false => (Type::param(args.len() as u32), [ty][..].into()),
            };
            args.extend(parts);
            pattern
        };
        let from = pattern(from, !matches!(self, Self::Wrap | Self::ToAnyHashable));
        let to = pattern(to, !matches!(self, Self::FromAnyHashable | Self::Unwrap));
        (Callable::CastParts(from, to), args)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    pub may_succeed: bool,
    pub may_fail: bool,
}

impl Reach<'_> {
    pub(super) fn cast(&mut self, from: Type, to: Type) -> Outcomes {
        let mut sources = self.dynamic_types(from);
        for metatype in sources.clone().into_iter().filter(|ty| ty.instance().is_some()) {
            sources.extend(self.receivers(metatype).into_iter().map(Type::metatype));
        }
        let mut outcomes = Outcomes::default();
        for to in self.alternatives(to) {
            for &source in &sources {
                let passes = self.is_subtype(source, to);
                if passes != Some(false) {
                    outcomes.may_succeed = true;
                    self.narrow(source, to);
                }
                if passes != Some(true) {
                    outcomes.may_fail = true;
                    outcomes.may_succeed |= self.cast_parts(source, to);
                }
            }
        }
        outcomes
    }

    /// Notes that a value of a dynamic type becomes one of a static type.
    fn narrow(&mut self, dynamic: Type, to: Type) {
        match dynamic.instance().zip(to.instance()) {
            Some((instance, bound)) => {
                let holders = self.alternatives(bound).into_iter().filter(|bound| bound.as_existential().is_some());
                for holder in holders {
                    self.learn(Fact::Holds { holder: holder.metatype(), dynamic: instance });
                }
            }
            None if to.as_existential().is_some() => _ = self.hold(to, dynamic),
            None => {}
        }
    }

    /// Whether there is any step to take.
    fn cast_parts(&mut self, from: Type, to: Type) -> bool {
        let is_unsure = [from, to].into_iter().flat_map(optional_layers).any(|ty| ty == unknown());
        let is_deeper = optional_layers(to).count() > optional_layers(from).count();
        let wrap = (to.wrapped().is_some() && (is_deeper || is_unsure)).then_some(CastStep::Wrap);
        let other = CastStep::after_wrap(self.generic, from, to).filter(|_| !is_deeper || is_unsure);
        for (callable, args) in [wrap, other].into_iter().flatten().map(|step| step.call(from, to)) {
            self.call(callable, &args);
        }
        wrap.or(other).is_some()
    }
}

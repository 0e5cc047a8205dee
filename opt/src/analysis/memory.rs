//! Whether an instruction may touch a place.

use std::cell::OnceCell;

use silo_ir::{Attributes, Function, Inst, Instruction, Value, ValueList};

use super::{Access, Base, Place, Region, Summaries, for_each_access};
use crate::Editor;

/// Alias queries about one function. They stay right across edits that let no more addresses escape.
pub struct Memory<'a> {
    summaries: &'a Summaries,
    /// The stack slots and address arguments that a pointer or a closure may reach.
    exposed_locals: OnceCell<ValueList>,
}

impl<'a> Memory<'a> {
    pub fn new(summaries: &'a Summaries) -> Self {
        Self { summaries, exposed_locals: OnceCell::new() }
    }

    /// Whether an instruction, or any code that it runs, may access a place in one way.
    pub fn may_access(&self, func: &Function, inst: Inst, access: Access, place: &Place) -> bool {
        if func[inst].instruction.effects().is_empty() {
            return false;
        }
        let mut touches = false;
        for_each_access(func, inst, |address, made| {
            touches = touches || made.intersects(access) && self.may_alias(func, &Place::of(func, address), place);
        });
        let effects = self.summaries.of_inst(func, inst);
        let regions = effects.regions(access);
        touches
            || match place.region() {
                Some(region) => self.summaries.may_access(effects, access, region),
                None if matches!(place.base, Base::Yielded(_)) => !regions.is_empty(),
                None => regions.contains(Region::Raw) && self.is_exposed(func, place),
            }
    }

    pub fn may_alias(&self, func: &Function, first: &Place, second: &Place) -> bool {
        match (first.base, second.base) {
            (left, right) if left == right => !first.diverges_from(func, second),
            (Base::Yielded(_), _) | (_, Base::Yielded(_)) => true,
            (Base::Raw(_), _) => self.is_exposed(func, second),
            (_, Base::Raw(_)) => self.is_exposed(func, first),
            (Base::Object(_, left), Base::Object(_, right)) => {
                self.regions_overlap(left, right) && !(left == right && first.diverges_from(func, second))
            }
            _ => false,
        }
    }

    /// Outside a whole program a buffer may be viewed with elements of any type.
    fn regions_overlap(&self, left: Region, right: Region) -> bool {
        match (left, right) {
            _ if left == right => true,
            (Region::Tail(_), Region::Tail(_)) => self.summaries.is_exposed(left) && self.summaries.is_exposed(right),
            _ => false,
        }
    }

    fn is_exposed(&self, func: &Function, place: &Place) -> bool {
        match place.base {
            Base::Local(local) => self.exposed_locals.get_or_init(|| exposed_locals(func)).contains(&local),
            _ => place.region().is_none_or(|region| self.summaries.is_exposed(region)),
        }
    }

    /// Whether the memory at an address keeps its value for as long as the object that holds it lives.
    pub fn is_immutable(&self, func: &Editor<'_>, place: &Place, is_silo: bool) -> bool {
        match place.base {
            Base::Object(object, Region::Box(_)) if is_payload_box(func, object) => true,
            Base::Global(name) => self.summaries.is_frozen(Region::Global(name)),
            Base::Object(_, region) if is_silo => self.summaries.is_frozen(region),
            Base::Object(_, Region::Field(class, index)) => {
                func.declarations.fields(class).is_some_and(|fields| fields[index as usize].is_let)
            }
            Base::Object(object, Region::Tail(_)) => is_viewed_as_immutable(func, object),
            _ => false,
        }
    }
}

fn exposed_locals(func: &Function) -> ValueList {
    let mut exposed = ValueList::new();
    for inst in func.all_insts() {
        for_each_access(func, inst, |address, access| {
            if access.contains(Access::EXPOSE)
                && let Base::Local(local) = Place::of(func, address).base
                && !exposed.contains(&local)
            {
                exposed.push(local);
            }
        });
    }
    exposed
}

fn is_viewed_as_immutable(func: &Editor<'_>, buffer: Value) -> bool {
    let is_projection = |&&user: &&Inst| matches!(func[user].instruction, Instruction::RefTailAddr { .. });
    func.users(buffer).iter().filter(is_projection).all(|&user| func[user].attributes.contains(Attributes::IMMUTABLE))
}

/// Whether a box came out of an indirect enum case, so that its content never changes while it is shared.
pub fn is_payload_box(func: &Editor<'_>, mut value: Value) -> bool {
    use Instruction::*;
    loop {
        let definition = func.defining_inst(value).or_else(|| func.defining_terminator(value));
        value = match definition.map(|inst| &func[inst].instruction) {
            Some(&(BeginBorrow { value } | CopyValue { value } | MoveValue { value })) => value,
            Some(&(UncheckedEnumData { value: whole, .. } | SwitchEnum { value: whole, .. })) => {
                return func[whole].ty.wrapped().is_none();
            }
            _ => return false,
        };
    }
}

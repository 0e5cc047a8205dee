//! The code that counts uncounted objects around a release which might free them.

use silo_ir::{
    Attributes, Block, Builder, CaseTarget, Inst, Instruction, LoadQualifier, OrderedMap, Ownership, Position,
    StoreQualifier, Type, Value,
};
use smallvec::SmallVec;

use crate::Editor;
use crate::edit::Counting;
use crate::passes::arc::counts::count_change;
use crate::passes::arc::lifetimes::exits;

/// Stack slots that keep alive the objects which would have died while they were uncounted. There is one for each
/// class and each position among the objects of that class that are uncounted at one point.
#[derive(Default)]
pub struct Holds(OrderedMap<(Type, usize), Value>);

impl Holds {
    fn slots(&mut self, func: &mut Editor<'_>, uncounted: &[Value]) -> SmallVec<[Value; 4]> {
        let classes: SmallVec<[Type; 4]> = uncounted.iter().map(|&value| class_of(func[value].ty)).collect();
        let slot = |(index, &class): (usize, &Type)| {
            let position = classes[..index].iter().filter(|&&other| other == class).count();
            *self.0.entry((class, position)).or_insert_with(|| empty_slot(func, Type::optional(class)))
        };
        classes.iter().enumerate().map(slot).collect()
    }

    /// Gives up what the slots hold, in the place of each of `points` and wherever the function returns.
    pub fn release_at(&self, func: &mut Editor<'_>, points: impl IntoIterator<Item = Inst>) {
        for point in points {
            func.before(point, |builder| self.0.values().for_each(|&slot| clear(builder, slot)));
            func.remove(point);
        }
        for (&exit, &address) in exits(func).iter().flat_map(|exit| self.0.values().map(move |slot| (exit, slot))) {
            func.before(exit, |builder| {
                let held = builder.load(address, LoadQualifier::Take);
                builder.discard(held);
                builder.push(Instruction::DeallocStack { address });
            });
        }
    }

    /// Counts some objects for the duration of one instruction, which is not a terminator.
    pub fn count_during(&mut self, func: &mut Editor<'_>, inst: Inst, uncounted: &[Value]) {
        let slots = self.slots(func, uncounted);
        func.before(inst, |builder| uncounted.iter().for_each(|&value| _ = builder.acquire(value)));
        continue_after(func, inst, |builder| {
            slots.iter().for_each(|&slot| clear(builder, slot));
            for (&value, &slot) in uncounted.iter().zip(&slots) {
                release_unless_last(builder, value, |builder, object| {
                    let held = wrap(builder, object, slot);
                    builder.store(held, slot, StoreQualifier::Init);
                });
            }
        });
    }
}

/// Splits a release into a plain decrement and the release of a last reference, which it returns.
pub fn isolate_last(func: &mut Editor<'_>, release: Inst) -> Inst {
    let (_, released) = count_change(func, release).expect("only a release is split");
    let mut last = None;
    continue_after(func, release, |builder| {
        release_unless_last(builder, released, |builder, value| {
            last = Some(builder.push(Instruction::StrongRelease { value }));
        });
    });
    func.remove(release);
    last.expect("one path releases the last reference")
}

pub fn class_of(reference: Type) -> Type {
    reference.wrapped().unwrap_or(reference)
}

/// Adds code behind an instruction, which may branch as long as it comes together again.
pub fn continue_after(func: &mut Editor<'_>, inst: Inst, build: impl FnOnce(&mut Builder<'_>)) {
    let (home, location, rest) = (func.parent(inst), func[inst].location, func.split_after(inst));
    func.build(Position::End(home), |builder| {
        builder.location = location;
        build(builder);
        builder.jump(rest, []);
    });
}

pub fn release_unless_last(builder: &mut Builder<'_>, reference: Value, on_last: impl FnOnce(&mut Builder<'_>, Value)) {
    let [shared, last, done] = [(); 3].map(|()| builder.func.add_block());
    let value = unwrap_or_jump(builder, reference, done);
    let condition = builder.value(Instruction::BeginCowMutation { value });
    builder.branch(condition, last, shared);
    builder.switch_to(shared);
    let decrement = builder.push(Instruction::StrongRelease { value });
    builder.func[decrement].attributes = Attributes::SHARED;
    builder.jump(done, []);
    builder.switch_to(last);
    on_last(builder, value);
    builder.jump(done, []);
    builder.switch_to(done);
}

/// Goes on with the object in a reference, or jumps to `absent` if it is an optional without one.
fn unwrap_or_jump(builder: &mut Builder<'_>, value: Value, absent: Block) -> Value {
    let Some(wrapped) = builder.type_of(value).wrapped() else { return value };
    let (some, none) = (builder.func.add_block(), builder.func.add_block());
    let object = builder.param(some, wrapped, Ownership::None);
    let cases = vec![CaseTarget { case: some_case(builder, value), target: some }];
    builder.push(Instruction::SwitchEnum { value, cases, default: Some(none) });
    builder.switch_to(none);
    builder.jump(absent, []);
    builder.switch_to(some);
    object
}

/// The case with a payload, of an optional or of the address of one.
fn some_case(builder: &Builder<'_>, optional: Value) -> u32 {
    let ty = builder.type_of(optional);
    u32::from(builder.declarations.payload_type(ty.pointee().unwrap_or(ty), 1).is_some())
}

/// A new slot for an optional, which is empty from the start of the function.
pub fn empty_slot(func: &mut Editor<'_>, ty: Type) -> Value {
    func.build(func.start_of(func.entry()), |builder| {
        let slot = builder.value(Instruction::AllocStack { ty });
        empty(builder, slot);
        slot
    })
}

/// A value as the optional that a slot holds.
pub fn wrap(builder: &mut Builder<'_>, value: Value, slot: Value) -> Value {
    let ty = builder.type_of(slot).pointee().expect("a slot is an address");
    if builder.type_of(value) == ty {
        return value;
    }
    builder.value(Instruction::Enum { ty, case: some_case(builder, slot), payload: Some(value) })
}

/// What a slot holds, which leaves it empty.
pub fn take(builder: &mut Builder<'_>, slot: Value) -> Value {
    let held = builder.load(slot, LoadQualifier::Take);
    empty(builder, slot);
    held
}

fn empty(builder: &mut Builder<'_>, slot: Value) {
    let ty = builder.type_of(slot).pointee().expect("a slot is an address");
    let none = builder.value(Instruction::Enum { ty, case: 1 - some_case(builder, slot), payload: None });
    builder.store(none, slot, StoreQualifier::Init);
}

fn clear(builder: &mut Builder<'_>, slot: Value) {
    let held = take(builder, slot);
    builder.discard(held);
}

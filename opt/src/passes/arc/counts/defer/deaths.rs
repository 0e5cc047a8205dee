//! Spells out the release of an object that is probably dying, so that a debt can end at the release of its field.
//!
//! ```text
//! %first = load %anchor.next                %first = load %anchor.next
//! retain_value %first                 =>    retain_value %first
//! strong_release %anchor                    if %anchor is unique { release_value (load %anchor.next); dealloc_ref %anchor }
//!                                           else { strong_release [shared] %anchor }
//! ```

use rustc_hash::FxHashSet;
use silo_ir::analysis::Coldness;
use silo_ir::{Inst, Instruction, LoadQualifier, Value};

use super::guard::{class_of, continue_after, release_unless_last};
use super::{is_plain_release, retains};
use crate::analysis::{Base, Place, Region};
use crate::edit::{Counting, InstList};
use crate::passes::arc::counts::{identity_root, root_change};
use crate::passes::arc::parts::is_plain_class;
use crate::{Context, Editor};

/// A heuristic: a larger object is left to its destructor.
const MOST_FIELDS: usize = 8;

/// Leaves the `guarded` releases as they are.
pub fn spell_out(func: &mut Editor<'_>, cx: &mut Context<'_>, coldness: &Coldness, guarded: &FxHashSet<Inst>) {
    let retained: FxHashSet<Value> = retains(func).filter_map(|retain| Some(root_change(func, retain)?.1)).collect();
    let holders: FxHashSet<Value> = retained.iter().filter_map(|&value| holder_of(func, value)).collect();
    // A heuristic: a count that this function did not add, but made or took out of memory, is often the last.
    let is_dying = |&release: &Inst| {
        let Some((_, root)) = root_change(func, release).filter(|change| holders.contains(&change.1)) else {
            return false;
        };
        let class = class_of(func[func[release].instruction.operands()[0]].ty);
        is_plain_release(func, release)
            && !(retained.contains(&root) || guarded.contains(&release) || coldness.is_cold(func.parent(release)))
            && matches!(func.defining_instruction(root), Some(Instruction::AllocRef { .. } | Instruction::Load { .. }))
            && is_plain_class(class, func.declarations)
            && func.declarations.field_types(class).count() <= MOST_FIELDS
            && !cx.summaries.release_is_observable(class)
    };
    for release in func.all_insts().filter(is_dying).collect::<InstList>() {
        if cx.allow(func[release].location, "released the fields of a dying object in place") {
            expand(func, release);
        }
    }
}

/// The object from whose field a value was loaded.
fn holder_of(func: &Editor<'_>, value: Value) -> Option<Value> {
    let &Instruction::Load { address, .. } = func.defining_instruction(value)? else { return None };
    let Base::Object(object, Region::Field(..)) = Place::of(func, address).base else { return None };
    func[value].ty.wrapped().map(|_| identity_root(func, object))
}

fn expand(func: &mut Editor<'_>, release: Inst) {
    let reference = func[release].instruction.operands()[0];
    continue_after(func, release, |builder| {
        release_unless_last(builder, reference, |builder, object| {
            let declarations = builder.declarations;
            let fields = (0..).zip(declarations.field_types(builder.type_of(object)));
            for (field, _) in fields.filter(|&(_, ty)| !declarations.is_trivial(ty)) {
                let address = builder.value(Instruction::RefElementAddr { object, field });
                let value = builder.load(address, LoadQualifier::Take);
                builder.discard(value);
            }
            builder.push(Instruction::DeallocRef { value: object });
        });
    });
    func.remove(release);
}

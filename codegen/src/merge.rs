//! Keeps one of each set of routines that are the same code.
//!
//! Two are the same if their bytes and their traps are, and what they refer to is the same in turn. They may refer to
//! each other, so all that look alike are first taken to be the same, and then told apart until nothing changes.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use silo_ir::OrderedMap;

use crate::item::{Contents, Item, Name, Routine};

/// A difference takes a round to travel up one call. Past this many, merging is not worth its time.
const MOST_ROUNDS: usize = 16;

pub fn run(items: &mut OrderedMap<Name, Item>) {
    // For each item, the first that is the same as far as is known.
    let mut first: Vec<_> = (0..items.len()).collect();
    let candidates: Vec<_> = (0..items.len()).filter(|&index| may_merge(items, index)).collect();
    let mut alike = group(&mut first, &candidates, |_, index| {
        let Item { contents, references, sites, lines, .. } = &items[index];
        let code = if let Contents::Code(code) = contents { &code[..] } else { &[] };
        (code, sites, lines, references.iter().map(|it| (it.offset, it.addend)).collect::<Vec<_>>())
    });
    for _ in 0..MOST_ROUNDS {
        let before: Vec<_> = alike.iter().map(|&index| first[index]).collect();
        let still_alike = group(&mut first, &alike, |first, index| {
            let targets = items[index].references.iter().map(|it| items.get_index_of(&it.target).map(|at| first[at]));
            (first[index], targets.collect::<Vec<_>>())
        });
        if alike.iter().map(|&index| first[index]).eq(before) {
            return redirect(items, &first);
        }
        alike = still_alike;
    }
}

/// What is found by its name must keep it.
fn may_merge(items: &OrderedMap<Name, Item>, index: usize) -> bool {
    items.get_index(index).is_some_and(|(name, item)| {
        matches!(item.contents, Contents::Code(_))
            && !item.is_exported
            && !matches!(name, Name::Code(Routine::Enter(_) | Routine::CallFromMemory(_)))
    })
}

/// Groups these items by a key, and gives those that are not alone.
fn group<Key: Hash + Eq>(first: &mut [usize], indexes: &[usize], key: impl Fn(&[usize], usize) -> Key) -> Vec<usize> {
    let (mut leaders, mut sizes) = (FxHashMap::default(), FxHashMap::<usize, usize>::default());
    let found: Vec<_> = indexes.iter().map(|&index| *leaders.entry(key(first, index)).or_insert(index)).collect();
    for (&index, leader) in indexes.iter().zip(found) {
        first[index] = leader;
        *sizes.entry(leader).or_default() += 1;
    }
    indexes.iter().copied().filter(|&index| sizes[&first[index]] > 1).collect()
}

fn redirect(items: &mut OrderedMap<Name, Item>, first: &[usize]) {
    let names: Vec<_> = items.keys().copied().collect();
    let merged = first.iter().enumerate().filter(|&(index, &first)| index != first);
    let kept: FxHashMap<_, _> = merged.map(|(index, &first)| (names[index], names[first])).collect();
    items.retain(|name, _| !kept.contains_key(name));
    for reference in items.values_mut().flat_map(|item| &mut item.references) {
        reference.target = kept.get(&reference.target).copied().unwrap_or(reference.target);
    }
}

#[cfg(test)]
mod tests {
    use cranelift_codegen::binemit::Reloc;

    use super::*;
    use crate::item::Reference;

    fn name(text: &str) -> Name {
        Routine::Function(text.into()).into()
    }

    /// Each routine is a byte and a call. Gives those that are left, with what they call.
    fn merged(routines: &[(&str, u8, &str)]) -> Vec<String> {
        let call = |callee| Reference { offset: 0, kind: Reloc::X86CallPCRel4, target: name(callee), addend: 0 };
        let item = |&(own, byte, callee)| (name(own), Item::new(Contents::Code(vec![byte]), vec![call(callee)]));
        let mut items = routines.iter().map(item).collect();
        run(&mut items);
        items.iter().map(|(name, item)| format!("{name}->{}", item.references[0].target)).collect()
    }

    #[test]
    fn equal_cycles_become_one() {
        let routines = [("a", 1, "b"), ("b", 2, "a"), ("c", 1, "d"), ("d", 2, "c"), ("e", 3, "c")];
        assert_eq!(merged(&routines), ["a->b", "b->a", "e->a"]);
    }

    #[test]
    fn a_difference_far_below_keeps_routines_apart() {
        let routines = [("a", 1, "b"), ("b", 2, "c"), ("c", 3, "c"), ("d", 1, "e"), ("e", 2, "f"), ("f", 4, "f")];
        assert_eq!(merged(&routines).len(), routines.len());
    }
}

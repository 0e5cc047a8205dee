//! A list of instructions for each value or block, from which any entry can be removed quickly.

use std::hash::Hash;
use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use silo_ir::Inst;

use super::InstList;

/// A list up to this long is simply searched.
const SHORT: usize = 64;

pub struct Lists<K: EntityRef> {
    lists: SecondaryMap<K, InstList>,
    /// Where an entry of a long list was last seen. It may have moved since.
    hints: FxHashMap<(K, Inst), usize>,
}

impl<K: EntityRef + Hash> Lists<K> {
    pub fn new() -> Self {
        Self { lists: SecondaryMap::new(), hints: FxHashMap::default() }
    }

    /// Removes one entry. A search notes all that it passes, so emptying a list takes linear time in any order.
    pub fn forget(&mut self, key: K, inst: Inst) {
        let list = &mut self.lists[key];
        let is_long = list.len() > SHORT;
        let hint = if is_long { self.hints.remove(&(key, inst)) } else { None };
        let search = || {
            (0..list.len()).rev().find(|&index| {
                if is_long && list[index] != inst {
                    self.hints.insert((key, list[index]), index);
                }
                list[index] == inst
            })
        };
        let index = hint.filter(|&index| list.get(index) == Some(&inst)).or_else(search);
        let index = index.expect("a placed instruction is indexed");
        list.swap_remove(index);
        if let (true, Some(&moved)) = (is_long, list.get(index)) {
            self.hints.insert((key, moved), index);
        }
    }
}

impl<K: EntityRef> Index<K> for Lists<K> {
    type Output = InstList;

    fn index(&self, key: K) -> &InstList {
        &self.lists[key]
    }
}

impl<K: EntityRef> IndexMut<K> for Lists<K> {
    fn index_mut(&mut self, key: K) -> &mut InstList {
        &mut self.lists[key]
    }
}

#[cfg(test)]
mod tests {
    use silo_ir::Value;

    use super::*;

    #[test]
    fn a_long_list_loses_exactly_what_is_forgotten() {
        let (mut lists, key) = (Lists::new(), Value::new(0));
        let mut expected: Vec<_> = (0..500).map(|number| Inst::new(number % 400)).collect();
        lists[key].extend_from_slice(&expected);
        for step in 0..450 {
            lists.forget(key, expected.remove(step * 37 % expected.len()));
        }
        lists[key].sort();
        expected.sort();
        assert_eq!(lists[key][..], expected);
    }
}

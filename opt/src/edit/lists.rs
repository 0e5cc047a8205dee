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
    /// How many entries of a long list have been given hints.
    noted: FxHashMap<K, usize>,
}

impl<K: EntityRef + Hash> Lists<K> {
    /// Empty lists for this many keys. More may follow.
    pub fn new(keys: usize) -> Self {
        let mut lists = SecondaryMap::with_capacity(keys + keys / 2);
        lists.resize(keys);
        Self { lists, hints: FxHashMap::default(), noted: FxHashMap::default() }
    }

    /// Removes one entry, so that emptying a list takes linear time in any order.
    pub fn forget(&mut self, key: K, inst: Inst) {
        let list = &mut self.lists[key];
        let is_long = list.len() > SHORT;
        let mut hint = None;
        if is_long {
            let noted = self.noted.insert(key, list.len() - 1).unwrap_or(0);
            self.hints.extend((noted..list.len()).map(|index| ((key, list[index]), index)));
            hint = self.hints.remove(&(key, inst)).filter(|&index| list.get(index) == Some(&inst));
        }
        let index =
            hint.or_else(|| list.iter().rposition(|&entry| entry == inst)).expect("a placed instruction is indexed");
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
        let (mut lists, key) = (Lists::new(0), Value::new(0));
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

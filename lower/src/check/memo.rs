//! Answers that are worked out on first use, by whichever thread asks.

use std::cell::RefCell;
use std::sync::OnceLock;

thread_local! {
    /// The addresses of the memos that this thread is working out.
    static IN_PROGRESS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// How many answers this thread is in the middle of working out.
pub fn depth() -> usize {
    IN_PROGRESS.with_borrow(Vec::len)
}

/// No thread ever waits for another: two that ask at once both do the work, and get the same answer. So a question
/// that depends on itself is found by the thread that asked it, and cannot deadlock.
pub struct Memo<T>(OnceLock<T>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Memo<T> {
    /// The answer, or `None` if this call was made while working it out.
    pub fn get(&self, compute: impl FnOnce() -> T) -> Option<&T> {
        if let Some(answer) = self.0.get() {
            return Some(answer);
        }
        let address = std::ptr::from_ref(self).addr();
        if IN_PROGRESS.with_borrow(|stack| stack.contains(&address)) {
            return None;
        }
        IN_PROGRESS.with_borrow_mut(|stack| stack.push(address));
        let answer = compute();
        IN_PROGRESS.with_borrow_mut(Vec::pop);
        Some(self.0.get_or_init(|| answer))
    }

    /// The answer, which `on_cycle` settles if it depends on itself.
    pub fn get_or(&self, compute: impl FnOnce() -> T, on_cycle: impl FnOnce() -> T) -> &T {
        self.get(compute).unwrap_or_else(|| {
            let fallback = on_cycle();
            self.0.get_or_init(|| fallback)
        })
    }

    /// Supplies the answer, unless there is one already.
    pub fn offer(&self, answer: T) {
        self.0.get_or_init(|| answer);
    }
}

/// A table of answers that threads share, under the same rule.
pub struct Cache<K, V>(std::sync::RwLock<rustc_hash::FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<K: std::hash::Hash + Eq, V: Clone> Cache<K, V> {
    pub fn find(&self, key: &K) -> Option<V> {
        self.0.read().unwrap_or_else(std::sync::PoisonError::into_inner).get(key).cloned()
    }

    pub fn values(&self) -> Vec<V> {
        self.0.read().unwrap_or_else(std::sync::PoisonError::into_inner).values().cloned().collect()
    }

    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.find(&key).unwrap_or_else(|| {
            let answer = compute();
            self.0.write().unwrap_or_else(std::sync::PoisonError::into_inner).insert(key, answer.clone());
            answer
        })
    }
}

//! What each thread has for itself.

use alloc::boxed::Box;
use core::ffi::c_void;
use core::sync::atomic::{AtomicPtr, AtomicU32, Ordering::SeqCst};
use core::{mem, ptr};

use super::abi::State;
use super::{exclusivity, stack};

/// A pointer that starts as null on each thread. The standalone runtime has no `thread_local!`.
pub(super) struct PerThread {
    key: AtomicU32,
    at_exit: unsafe extern "C" fn(*mut c_void),
}

impl PerThread {
    const NO_KEY: u32 = u32::MAX;

    /// `at_exit` gets the pointer of a thread that ends, unless it is null.
    pub const fn new(at_exit: unsafe extern "C" fn(*mut c_void)) -> Self {
        Self { key: AtomicU32::new(Self::NO_KEY), at_exit }
    }

    fn key(&self) -> libc::pthread_key_t {
        if self.key.load(SeqCst) == Self::NO_KEY {
            let mut key = 0;
            // SAFETY: it only writes the key. If another thread is first, this one is never used.
            unsafe { libc::pthread_key_create(&mut key, Some(self.at_exit)) };
            _ = self.key.compare_exchange(Self::NO_KEY, key, SeqCst, SeqCst);
        }
        self.key.load(SeqCst)
    }

    pub fn get<T>(&self) -> *mut T {
        // SAFETY: the key exists.
        unsafe { libc::pthread_getspecific(self.key()).cast() }
    }

    pub fn set<T>(&self, pointer: *mut T) -> *mut T {
        // SAFETY: the key exists.
        unsafe { libc::pthread_setspecific(self.key(), pointer.cast()) };
        pointer
    }
}

/// A value that each thread makes when it first needs it, and drops when it ends.
pub(super) struct Local<T>(PerThread, core::marker::PhantomData<fn() -> T>);

impl<T: Default> Local<T> {
    pub const fn new() -> Self {
        unsafe extern "C" fn drop_box<T>(value: *mut c_void) {
            // SAFETY: only `get` stores a pointer, and it is a box.
            drop(unsafe { Box::from_raw(value.cast::<T>()) });
        }
        Self(PerThread::new(drop_box::<T>), core::marker::PhantomData)
    }

    pub fn get(&self) -> *mut T {
        let value = self.0.get::<T>();
        if value.is_null() { self.0.set(Box::into_raw(Box::default())) } else { value }
    }
}

pub(super) static STATE: PerThread = PerThread::new(retire);

/// The states of threads that have ended, whose free lists later threads take over.
static RETIRED: AtomicPtr<State> = AtomicPtr::new(ptr::null_mut());

/// The state for code that C may run on any thread. A block that one thread frees joins that thread's free list.
#[unsafe(no_mangle)]
pub extern "C" fn silo_thread_state() -> *mut State {
    let state = STATE.get::<State>();
    if state.is_null() { STATE.set(adopt()) } else { state }
}

#[cold]
fn adopt() -> *mut State {
    // Taking the whole list, and putting back the rest, needs no lock.
    let mut state = RETIRED.swap(ptr::null_mut(), SeqCst);
    // SAFETY: the swap made the retired states this thread's alone, and a state starts zeroed.
    unsafe {
        if state.is_null() {
            state = Box::into_raw(Box::new(mem::zeroed()));
            exclusivity::prepare(&mut *state);
        }
        let mut rest = mem::take(&mut (*state).next_retired);
        while !rest.is_null() {
            let next = (*rest).next_retired;
            retire(mem::replace(&mut rest, next).cast());
        }
        stack::adopt_own(&mut *state);
    }
    state
}

unsafe extern "C" fn retire(state: *mut c_void) {
    let state = state.cast::<State>();
    _ = RETIRED.fetch_update(SeqCst, SeqCst, |first| {
        // SAFETY: no other thread has the state until the update succeeds.
        unsafe { (*state).next_retired = first };
        Some(state)
    });
}

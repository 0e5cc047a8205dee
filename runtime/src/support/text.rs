//! Work on strings that is the same in every program, and so is not compiled with each.
//!
//! # Safety
//! Each unsafe function here takes `count` bytes of UTF-8 at `start`.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use core::fmt::Write;

use super::threads::Local;
use super::{bytes, result, unicode};

/// Makes the text as a literal would spell it, with its quotes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_quote(start: *const u8, count: usize) -> usize {
    // SAFETY: by the module's contract.
    let text = unsafe { unicode::text(start, count) };
    result::make(|made| {
        made.push('"');
        let mut follows_syntax = true;
        for scalar in text.chars() {
            let before = made.len();
            match scalar {
                '\0' | '\t' | '\n' | '\r' | '"' | '\'' | '\\' => made.extend(scalar.escape_debug()),
                // Writing to a string never fails.
                _ if scalar.is_ascii_control() => _ = write!(made, "\\u{{{:02X}}}", u32::from(scalar)),
                _ if follows_syntax && !scalar.is_ascii() && unicode::joins_quote(scalar) => {
                    _ = write!(made, "\\u{{{:04X}}}", u32::from(scalar));
                }
                _ => made.push(scalar),
            }
            follows_syntax = made.len() - before > scalar.len_utf8();
        }
        made.push('"');
    })
}

/// Folds the halves of a full product together for each sixteen bytes. The last sixteen may overlap those before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_hash_text(start: *const u8, count: usize, seed: u64) -> u64 {
    // SAFETY: by the module's contract.
    let text = unsafe { bytes(start, count) };
    let (chunks, _) = text[..count.saturating_sub(1)].as_chunks::<16>();
    chunks.iter().chain(text.last_chunk()).fold(count as u64 ^ seed, |state, chunk| {
        let words = u128::from_le_bytes(*chunk) ^ 0x9E37_79B9_7F4A_7C15_D6E8_FEB8_6659_FD93;
        let product = u128::from(words as u64 ^ state) * u128::from((words >> 64) as u64 ^ seed);
        product as u64 ^ (product >> 64) as u64
    })
}

/// A copy of the text that is never freed. A thread copies each text once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_intern(start: *const u8, count: usize) -> *const u8 {
    static POOL: Local<BTreeSet<&'static [u8]>> = Local::new();
    // SAFETY: by the module's contract, and only this thread has the pool.
    let (text, pool) = unsafe { (bytes(start, count), &mut *POOL.get()) };
    pool.get(text).map(|kept| kept.as_ptr()).unwrap_or_else(|| {
        let kept = Box::leak(Box::<[u8]>::from(text));
        pool.insert(kept);
        kept.as_ptr()
    })
}

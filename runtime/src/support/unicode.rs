//! Graphemes, normal forms, case and the properties of scalars.
//!
//! # Safety
//! Each unsafe function here takes `count` bytes at `start`. They are valid UTF-8, except for `silo_repair_utf8`.

use alloc::borrow::Cow;
use alloc::string::String;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

use super::{bytes, result};

pub(super) unsafe fn text<'a>(start: *const u8, count: usize) -> &'a str {
    // SAFETY: by the module's contract.
    unsafe { str::from_utf8_unchecked(bytes(start, count)) }
}

/// True of the lead bytes of all scalars below U+0300, of basic Cyrillic and of the common ideographs, and of
/// continuation bytes. Normalising leaves a run of such scalars alone, and each is a grapheme, but for the pair CR LF.
fn is_stable(byte: u8) -> bool {
    matches!(byte, ..0xCC | 0xD0 | 0xD1 | 0xE4..=0xE9)
}

/// Whether the first two scalars are stable, as far as the text goes.
fn starts_stably(text: &str) -> bool {
    text.char_indices().take(2).all(|(offset, scalar)| is_stable(text.as_bytes()[offset]) && scalar != '\r')
}

/// Whether a quotation mark and then this scalar would be one grapheme.
pub(super) fn joins_quote(scalar: char) -> bool {
    String::from_iter(['"', scalar]).graphemes(true).count() == 1
}

/// Defines C functions of one text.
macro_rules! text_functions {
    ($(fn $name:ident($text:ident) $body:block)+) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(start: *const u8, count: usize) -> usize {
            // SAFETY: by the module's contract.
            let $text = unsafe { text(start, count) };
            $body
        }
    )+};
}

text_functions! {
    fn silo_first_grapheme(text) {
        match starts_stably(text) {
            true => text.ceil_char_boundary(1),
            false => text.graphemes(true).next().map_or(0, str::len),
        }
    }

    fn silo_last_grapheme(text) {
        let last = text.floor_char_boundary(text.len().saturating_sub(1));
        match starts_stably(&text[text.floor_char_boundary(last.saturating_sub(1))..]) {
            true => text.len() - last,
            false => text.graphemes(true).next_back().map_or(0, str::len),
        }
    }

    fn silo_count_graphemes(text) {
        // Without `all`'s early exit, this is vectorised.
        match text.bytes().fold(true, |are_stable, byte| are_stable & is_stable(byte) & (byte != b'\r')) {
            true => text.chars().count(),
            false => text.graphemes(true).count(),
        }
    }

    fn silo_is_normal(text) {
        usize::from(text.bytes().all(is_stable) || unicode_normalization::is_nfc(text))
    }

    fn silo_normalize(text) {
        result::make(|made| made.extend(text.nfc()))
    }

    fn silo_uppercase(text) {
        result::make(|made| map_case(made, text, str::make_ascii_uppercase, char::to_uppercase))
    }

    fn silo_lowercase(text) {
        result::make(|made| map_case(made, text, str::make_ascii_lowercase, char::to_lowercase))
    }
}

fn map_case<I: Iterator<Item = char>>(made: &mut String, text: &str, ascii: fn(&mut str), scalar: fn(char) -> I) {
    if text.is_ascii() {
        made.push_str(text);
        ascii(made);
    } else {
        made.extend(text.chars().flat_map(scalar));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_compare_normalized(
    left: *const u8,
    left_count: usize,
    right: *const u8,
    right_count: usize,
) -> isize {
    // SAFETY: by the module's contract.
    let (left, right) = unsafe { (text(left, left_count), text(right, right_count)) };
    let shared = common_length(left.as_bytes(), right.as_bytes());
    let order = left.as_bytes().get(shared).cmp(&right.as_bytes().get(shared));
    // Bytes decide, unless normalising could change a scalar at the first difference.
    let start = left.floor_char_boundary(shared);
    let is_decided = order.is_eq() || starts_stably(&left[start..]) && starts_stably(&right[start..]);
    (if is_decided { order } else { left.nfc().cmp(right.nfc()) }) as isize
}

fn common_length(left: &[u8], right: &[u8]) -> usize {
    let words = left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0).take_while(|(a, b)| a == b).count() * 8;
    words + left[words..].iter().zip(&right[words..]).take_while(|(a, b)| a == b).count()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_repair_utf8(start: *const u8, count: usize) -> usize {
    // SAFETY: by the module's contract.
    result::make(|made| append_repaired(made, unsafe { bytes(start, count) }))
}

pub(super) fn append_repaired(text: &mut String, bytes: &[u8]) {
    // The strict test takes a word at a time, and the lossy one a byte.
    text.push_str(&str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed));
}

/// One bit for each property, in the order that `Runtime.swift` lists them.
#[unsafe(no_mangle)]
pub extern "C" fn silo_scalar_properties(scalar: u32) -> usize {
    let Some(scalar) = char::from_u32(scalar) else { return 0 };
    let (category, group) = (scalar.general_category(), scalar.general_category_group());
    let properties = [
        scalar.is_alphabetic(),
        scalar.is_uppercase(),
        scalar.is_lowercase(),
        scalar.is_whitespace(),
        group == GeneralCategoryGroup::Number,
        group == GeneralCategoryGroup::Punctuation,
        group == GeneralCategoryGroup::Symbol,
        category == GeneralCategory::MathSymbol,
        category == GeneralCategory::CurrencySymbol,
        category == GeneralCategory::DecimalNumber,
        group == GeneralCategoryGroup::Mark,
        group == GeneralCategoryGroup::Letter,
    ];
    properties.into_iter().rfold(0, |bits, holds| bits << 1 | usize::from(holds))
}

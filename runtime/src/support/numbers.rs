//! Numbers to and from text.

use alloc::ffi::CString;
use alloc::string::String;
use alloc::vec;
use core::ffi::{c_char, c_int};
use core::fmt::Write;
use core::num::{NonZeroU64, NonZeroU128};
use core::str::FromStr;
use core::{iter, ptr};

use super::{bytes, result, unicode};

#[unsafe(no_mangle)]
pub extern "C" fn silo_describe_double(value: f64) -> usize {
    result::make(|text| describe(text, value, ryu::Buffer::new().format(value.abs()), f64::MANTISSA_DIGITS))
}

#[unsafe(no_mangle)]
pub extern "C" fn silo_describe_float(value: f32) -> usize {
    result::make(|text| describe(text, value.into(), ryu::Buffer::new().format(value.abs()), f32::MANTISSA_DIGITS))
}

/// The quotient of a number of two words, whose high one is below the divisor.
#[unsafe(no_mangle)]
pub extern "C" fn silo_divide_wide(high: u64, low: u64, divisor: NonZeroU64) -> u64 {
    ((u128::from(high) << 64 | u128::from(low)) / NonZeroU128::from(divisor)) as u64
}

/// `ten` is the letter for the digit ten.
#[unsafe(no_mangle)]
pub extern "C" fn silo_describe_integer(magnitude: u64, is_negative: bool, radix: u64, ten: u8) -> usize {
    let (mut digits, mut start, mut rest) = ([0; 64], 64, magnitude);
    while rest != 0 || start == digits.len() {
        let digit = (rest % radix) as u8;
        (start, rest) = (start - 1, rest / radix);
        digits[start] = if digit < 10 { b'0' + digit } else { ten + digit - 10 };
    }
    result::make(|text| {
        text.extend(is_negative.then_some('-').into_iter().chain(digits[start..].iter().copied().map(char::from)))
    })
}

/// Lays out the digits of `shortest`. Swift uses an exponent below 0.0001, and beyond the integers that are exact.
fn describe(text: &mut String, value: f64, shortest: &str, precision: u32) {
    if value.is_nan() {
        return text.push_str("nan");
    }
    if value.is_sign_negative() {
        text.push('-');
    }
    let is_spelt_alike = (0.001..(1u64 << precision) as f64).contains(&value.abs()) && !shortest.contains('e');
    if is_spelt_alike || value == 0.0 || value.is_infinite() {
        return text.push_str(shortest);
    }
    let (digits, exponent) = scientific(shortest);
    let zeros = |count: i32| iter::repeat_n('0', count as usize);
    if exponent < -4 || value.abs() > (1u64 << precision) as f64 {
        let (first, rest) = digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        // Writing to a string never fails.
        _ = write!(text, "{first}{point}{rest}e{exponent:+03}");
    } else if exponent < 0 {
        text.extend("0.".chars().chain(zeros(-exponent - 1)).chain(digits.chars()));
    } else {
        let (whole, fraction) = digits.split_at(digits.len().min(exponent as usize + 1));
        text.extend(whole.chars().chain(zeros(exponent + 1 - whole.len() as i32)));
        text.extend([".", if fraction.is_empty() { "0" } else { fraction }]);
    }
}

/// The significant digits of a positive decimal number, and the power of ten of the first.
fn scientific(number: &str) -> (String, i32) {
    let (mantissa, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits: String = whole.chars().chain(fraction.chars()).skip_while(|&digit| digit == '0').collect();
    let exponent = exponent.parse().unwrap_or(0) + digits.len() as i32 - fraction.len() as i32 - 1;
    digits.truncate(digits.trim_end_matches('0').len());
    (digits, exponent)
}

/// # Safety
/// `start` points to `count` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_parse_double(start: *const u8, count: usize, number: &mut f64) -> usize {
    // SAFETY: by the contract above.
    parse(unsafe { bytes(start, count) }, libc::strtod).map(|parsed| *number = parsed).is_some().into()
}

/// # Safety
/// `start` points to `count` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_parse_float(start: *const u8, count: usize, number: &mut f32) -> usize {
    // SAFETY: by the contract above.
    parse(unsafe { bytes(start, count) }, libc::strtof).map(|parsed| *number = parsed).is_some().into()
}

/// Rust is quicker on decimal numbers, and C also reads hexadecimal ones.
fn parse<T: FromStr>(text: &[u8], convert: unsafe extern "C" fn(*const c_char, *mut *mut c_char) -> T) -> Option<T> {
    if let Ok(number) = str::from_utf8(text).ok()?.parse() {
        return Some(number);
    }
    // C would skip white space.
    text.first().filter(|first| first.is_ascii_graphic())?;
    let terminated = CString::new(text).ok()?;
    let mut end = ptr::null_mut();
    // SAFETY: the text ends in a zero byte.
    let number = unsafe { convert(terminated.as_ptr(), &mut end) };
    (end as usize - terminated.as_ptr() as usize == text.len()).then_some(number)
}

/// # Safety
/// `item` is a C format that takes one integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_format_integer(item: *const c_char, value: i64) -> usize {
    // SAFETY: by the contract above, and `format` gives a buffer with its size.
    format(|buffer, size| unsafe { libc::snprintf(buffer, size, item, value) })
}

/// # Safety
/// `item` is a C format that takes one `double`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_format_double(item: *const c_char, value: f64) -> usize {
    // SAFETY: by the contract above, and `format` gives a buffer with its size.
    format(|buffer, size| unsafe { libc::snprintf(buffer, size, item, value) })
}

fn format(print: impl Fn(*mut c_char, usize) -> c_int) -> usize {
    let mut buffer = vec![0u8; 64];
    loop {
        let length = print(buffer.as_mut_ptr().cast(), buffer.len()).max(0) as usize;
        if length < buffer.len() {
            return result::make(|text| unicode::append_repaired(text, &buffer[..length]));
        }
        buffer.resize(length + 1, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn made(length: usize) -> String {
        // SAFETY: the result buffer has the length that was just returned.
        String::from_utf8_lossy(unsafe { bytes(result::silo_result(), length) }).into_owned()
    }

    #[test]
    fn numbers_are_spelt_as_swift_spells_them() {
        let doubles = "0.0 -0.0 1.0 -1.5 100.0 123.456 0.0001 0.00123 1e-05 1.25e-07 9007199254740992.0 \
                       9.007199254740994e+15 1e+16 1.7976931348623157e+308 5e-324 inf -inf nan";
        for text in doubles.split(' ') {
            assert_eq!(made(silo_describe_double(text.parse().unwrap())), text);
        }
        for text in ["0.1", "16777216.0", "1.6777218e+07", "3.4028235e+38"] {
            assert_eq!(made(silo_describe_float(text.parse().unwrap())), text);
        }
    }

    #[test]
    fn only_a_whole_text_is_a_number() {
        assert_eq!(parse(b"0x1p4", libc::strtod), Some(16.0));
        for text in ["", " 1", "1 ", "1e", "1\0"] {
            assert_eq!(parse(text.as_bytes(), libc::strtod), None, "{text:?}");
        }
    }
}

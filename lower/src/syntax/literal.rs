//! The values of number and string literals.

/// What is wrong with a literal.
pub type Fault = &'static str;

pub fn integer(text: &str) -> Result<u128, Fault> {
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text),
    };
    if digits.is_empty() || digits.starts_with('_') {
        return Err("expected a digit after the prefix of an integer literal");
    }
    digits.chars().filter(|&digit| digit != '_').try_fold(0_u128, |value, digit| {
        let digit = digit.to_digit(radix).ok_or("invalid digit in integer literal")?;
        let next = value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into()));
        next.ok_or("integer literal does not fit in 128 bits")
    })
}

/// The value at both widths, each rounded from the text.
pub fn float(text: &str) -> Result<(f64, f32), Fault> {
    let text = text.replace('_', "");
    match text.strip_prefix("0x") {
        Some(digits) => hexadecimal_float(digits),
        None => text.parse().ok().zip(text.parse().ok()),
    }
    .ok_or("invalid floating-point literal")
}

fn hexadecimal_float(text: &str) -> Option<(f64, f32)> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand >> 100 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Digits this far down matter only for breaking a tie.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    // In two halves, because the whole power of two may be out of range when the product is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    let scale = |value: f64| value * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2);
    Some((scale(significand as f64), scale(f64::from(significand as f32)) as f32))
}

/// How to read the pieces of text in one string literal.
pub struct StringStyle<'s> {
    /// A backslash and the hashes of a raw string.
    escape: String,
    /// In a multi-line string, the space before the closing quotes, which every line loses.
    indentation: Option<&'s str>,
}

impl<'s> StringStyle<'s> {
    /// `opening` is the hashes and quotes, and `last` the text that comes just before the closing quotes.
    pub fn new(opening: &str, last: &'s str) -> Result<Self, Fault> {
        let quotes = opening.trim_start_matches('#');
        let escape = ["\\", &opening[..opening.len() - quotes.len()]].concat();
        if quotes.len() == 1 {
            return Ok(Self { escape, indentation: None });
        }
        let content = last.trim_end_matches([' ', '\t']);
        if !content.ends_with(['\n', '\r']) {
            return Err("the closing quotes of a multi-line string must begin on a new line");
        }
        Ok(Self { escape, indentation: Some(&last[content.len()..]) })
    }

    /// The value of one piece, given whether it touches the opening and the closing quotes.
    pub fn cook(&self, raw: &str, first: bool, last: bool) -> Result<String, Fault> {
        let Some(indentation) = self.indentation else { return self.unescape(raw) };
        let raw = raw.replace("\r\n", "\n").replace('\r', "\n");
        let mut lines: Vec<&str> = raw.split('\n').collect();
        let count = lines.len();
        for (index, line) in lines.iter_mut().enumerate().skip(1) {
            let blank = index + 1 < count && indentation.starts_with(*line);
            let unindented = line.strip_prefix(indentation).or(blank.then_some(""));
            *line = unindented.ok_or("a line of a multi-line string is indented less than its closing quotes")?;
        }
        if first && (count == 1 || !lines.remove(0).trim().is_empty()) {
            return Err("the text of a multi-line string must begin on a new line");
        }
        if last {
            lines.pop();
        }
        self.unescape(&lines.join("\n"))
    }

    fn unescape(&self, mut raw: &str) -> Result<String, Fault> {
        let mut text = String::with_capacity(raw.len());
        while let Some((plain, escaped)) = raw.split_once(&self.escape) {
            text.push_str(plain);
            if let Some(next_line) = escaped.trim_start_matches([' ', '\t']).strip_prefix('\n') {
                raw = next_line;
                continue;
            }
            let character;
            (character, raw) = escaped_character(escaped).ok_or("invalid escape sequence in string literal")?;
            text.push(character);
        }
        Ok(text + raw)
    }
}

/// The character that follows a backslash, and the text after it.
fn escaped_character(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    let character = match characters.next()? {
        '0' => '\0',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        same @ ('\\' | '"' | '\'') => same,
        'u' => {
            let (digits, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
            let code =
                u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 8 && !digits.starts_with('+'))?;
            return Some((char::from_u32(code)?, rest));
        }
        _ => return None,
    };
    Some((character, characters.as_str()))
}

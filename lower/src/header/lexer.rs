//! Cuts preprocessed C into tokens. Each is just its text.

const PAIRS: [&str; 8] = ["<<", ">>", "<=", ">=", "==", "!=", "&&", "||"];

pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let token;
        (token, text) = text.split_at(length(text)?);
        Some(token)
    })
}

pub fn is_identifier(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let is_number = text.strip_prefix('.').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit());
    let mut previous = first;
    let mut end_where = |ends: &mut dyn FnMut(char, char) -> bool| {
        let mut rest = text.char_indices().skip(1);
        let end = rest.find(|&(_, next)| ends(std::mem::replace(&mut previous, next), next));
        end.map_or(text.len(), |(index, _)| index)
    };
    Some(match first {
        _ if is_number => end_where(&mut |previous, next| {
            !(next.is_alphanumeric() || next == '.' || "eEpP".contains(previous) && "+-".contains(next))
        }),
        _ if is_identifier(text) => end_where(&mut |_, next| !next.is_alphanumeric() && next != '_'),
        '"' | '\'' => {
            let mut is_escaped = false;
            let mut closes = |previous, next| {
                is_escaped = previous == '\\' && !is_escaped;
                next == first && !is_escaped
            };
            text.len().min(end_where(&mut closes) + 1)
        }
        _ if text.starts_with("...") => 3,
        _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
        _ => first.len_utf8(),
    })
}

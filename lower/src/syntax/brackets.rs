//! Pairs each opening bracket with the one that closes it.

use silo_ir::Diagnostic;

use super::token::{Kind, Source, Token};

/// Sets [`Token::extent`].
pub fn pair(source: Source<'_>, tokens: &mut [Token]) -> Result<(), Diagnostic> {
    let mut open = Vec::new();
    for index in 0..tokens.len() {
        let token = tokens[index];
        match token.kind {
            Kind::LeftParen => open.push((index, Kind::RightParen, ')')),
            Kind::LeftBracket => open.push((index, Kind::RightBracket, ']')),
            Kind::LeftBrace => open.push((index, Kind::RightBrace, '}')),
            Kind::RightParen | Kind::RightBracket | Kind::RightBrace | Kind::End => match open.pop() {
                Some((opening, closer, _)) if closer == token.kind => tokens[opening].extent = (index - opening) as u32,
                Some((opening, _, closer)) => {
                    let opening = tokens[opening];
                    let message = format!("expected '{closer}' to close this '{}'", source.text_of(opening));
                    let error = Diagnostic::error(source.span_of(opening), message);
                    return Err(error.with_note(source.span_of(token), "it is still open here"));
                }
                None if token.kind == Kind::End => {}
                None => {
                    let message = format!("extraneous '{}' with nothing to close", source.text_of(token));
                    return Err(Diagnostic::error(source.span_of(token), message));
                }
            },
            _ => {}
        }
    }
    Ok(())
}

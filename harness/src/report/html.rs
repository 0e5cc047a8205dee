//! Pages that need nothing but themselves.

/// Text that is safe within an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities.into_iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}

/// As [`escape`], with what stands between backticks set as code.
pub fn prose(text: &str) -> String {
    let piece = |(index, piece)| if index % 2 == 1 { format!("<code>{}</code>", escape(piece)) } else { escape(piece) };
    text.split('`').enumerate().map(piece).collect()
}

/// `style` is added to the common one, and `body` is markup.
pub fn page(title: &str, style: &str, body: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}{style}</style>\n{body}\n</html>\n",
        escape(title),
        include_str!("common.css"),
    )
}

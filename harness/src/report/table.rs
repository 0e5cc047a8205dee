//! One table, for a terminal, a spreadsheet or a page.

use super::html::{escape, prose};

#[derive(Clone)]
pub enum Cell {
    Text(String),
    /// Already formatted. It is aligned to the right, and a spreadsheet may read it.
    Number(String),
    /// Text that a page links to the element with this id.
    Link {
        text: String,
        target: String,
    },
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn count(count: u64) -> Self {
        Self::Number(super::grouped(count))
    }

    fn content(&self) -> &str {
        let (Self::Text(content) | Self::Number(content) | Self::Link { text: content, .. }) = self;
        content
    }

    /// Text that a spreadsheet would take for a formula gets a leading apostrophe.
    fn csv(&self) -> String {
        match self {
            Self::Number(number) => number.replace(',', ""),
            Self::Text(text) | Self::Link { text, .. } => {
                let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
                let is_plain = !text.contains([',', '"', '\n', '\r', '\t', ';']);
                if is_plain { format!("{guard}{text}") } else { format!("\"{guard}{}\"", text.replace('"', "\"\"")) }
            }
        }
    }
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { header: header.into_iter().map(|title| title.to_string()).collect(), rows: Vec::new() }
    }

    /// Each title is aligned as its column is.
    fn header_cells(&self) -> Vec<Cell> {
        let is_numeric = |column| self.rows.iter().any(|row| matches!(row.get(column), Some(Cell::Number(_))));
        let cell = |(column, title): (usize, &String)| {
            if is_numeric(column) { Cell::Number(title.clone()) } else { Cell::text(title) }
        };
        self.header.iter().enumerate().map(cell).collect()
    }

    pub fn text(&self) -> String {
        let header = self.header_cells();
        let lines = || std::iter::once(&header).chain(&self.rows);
        let width = |column| lines().filter_map(|row| Some(Cell::content(row.get(column)?).chars().count())).max();
        let widths: Vec<_> = (0..header.len()).filter_map(width).collect();
        let padded = |(cell, &width): (&Cell, &usize)| match cell {
            Cell::Text(text) | Cell::Link { text, .. } => format!("{:<width$}", text.replace(char::is_control, " ")),
            Cell::Number(number) => format!("{number:>width$}"),
        };
        lines()
            .map(|row| row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n")
            .collect()
    }

    pub fn csv(&self) -> String {
        let header: Vec<_> = self.header.iter().map(Cell::text).collect();
        let line = |row: &Vec<Cell>| row.iter().map(Cell::csv).collect::<Vec<_>>().join(",") + "\n";
        std::iter::once(&header).chain(&self.rows).map(line).collect()
    }

    pub fn html(&self) -> String {
        let row = |tag: &str, cells: &[Cell]| {
            let cell = |cell: &Cell| match cell {
                Cell::Text(text) => format!("<{tag}>{}</{tag}>", prose(text)),
                Cell::Number(number) => format!("<{tag} class=\"number\">{}</{tag}>", escape(number)),
                Cell::Link { text, target } => {
                    format!("<{tag}><a href=\"#{}\">{}</a></{tag}>", escape(target), escape(text))
                }
            };
            format!("<tr>{}</tr>\n", cells.iter().map(cell).collect::<String>())
        };
        let body: String = self.rows.iter().map(|cells| row("td", cells)).collect();
        format!(
            "<div class=\"scroll\"><table><thead>{}</thead><tbody>\n{body}</tbody></table></div>\n",
            row("th", &self.header_cells())
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_in_every_format() {
        let rows = vec![vec![Cell::text("=1+1,\"<b>\""), Cell::count(1234)]];
        let table = Table { rows, ..Table::new(["name", "count"]) };
        assert_eq!(table.csv(), "name,count\n\"'=1+1,\"\"<b>\"\"\",1234\n");
        assert!(table.html().contains("<td>=1+1,&quot;&lt;b&gt;&quot;</td>"));
        assert_eq!(table.text(), "name        count\n=1+1,\"<b>\"  1,234\n");
    }
}

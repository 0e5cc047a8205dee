//! A profile as text, as JSON and as a page.

use serde_json::{Value, json};
use silo_ir::{Location, SourceMap, Symbol};

use super::{Events, Line, Profile};
use crate::report::html::{escape, page};
use crate::report::{Cell, Table, grouped};

const FLOOR: &str = "A retain is needed if, before the release that undoes it, a reference to its object is stored in the \
    heap or in a global, or it alone makes a uniqueness test fail.";

fn place(line: Line) -> String {
    line.map_or("(no line)".to_owned(), |(file, line)| format!("{}:{line}", short_name(file)))
}

fn short_name(file: Symbol) -> &'static str {
    file.as_str().rsplit('/').next().unwrap_or_default()
}

fn file_text(sources: &SourceMap, file: Symbol) -> &str {
    sources.span(Location::new(file, 1, 1)).map_or("", |span| &sources.file(span.file).text)
}

fn source(sources: &SourceMap, line: Line) -> &str {
    line.and_then(|(file, line)| file_text(sources, file).lines().nth(line.checked_sub(1)? as usize))
        .unwrap_or_default()
}

/// Before and after, for each kind of event.
fn pairs([before, after]: [Events; 2]) -> impl Iterator<Item = (u64, u64)> {
    before.columns().into_iter().zip(after.columns())
}

impl Profile {
    fn totals_table(&self) -> Table {
        let mut table = Table::new(["", "before", "after", "removed"]);
        for (name, (before, after)) in Events::NAMES.into_iter().zip(pairs(self.totals)) {
            let removed = if before == 0 {
                String::new()
            } else {
                format!("{:.1}%", 100.0 - 100.0 * after as f64 / before as f64)
            };
            table.rows.push(vec![Cell::text(name), Cell::count(before), Cell::count(after), Cell::Number(removed)]);
        }
        table
    }

    fn floor_sentence(&self) -> String {
        let Some((floor, is_whole)) = self.floor else {
            return "The interpreter cannot run this program, so there is no floor.".to_owned();
        };
        let (needed, retains) = (grouped(floor.needed), grouped(floor.retains));
        let scope = if is_whole { "the run's" } else { "the run's first" };
        format!("Floor: {needed} of {scope} {retains} retains were needed.")
    }

    fn survivors_table(&self, most: usize) -> Table {
        let mut table = Table::new(["retains", "line", "of", "why it stays"]);
        for survivor in self.survivors.iter().take(most) {
            let line = Cell::Link { text: place(survivor.line), target: place(survivor.line) };
            let [subject, reason] = [&survivor.subject, &survivor.reason].map(Cell::text);
            table.rows.push(vec![Cell::count(survivor.retains), line, subject, reason]);
        }
        table
    }

    /// Shows the `most` lines that count most once optimised, and as many surviving retains.
    pub fn text(&self, sources: &SourceMap, most: usize) -> String {
        let mut lines: Vec<_> = self.lines.iter().collect();
        let weight = |events: Events| events.columns().iter().sum::<u64>();
        lines.sort_by_key(|(_, [before, after])| std::cmp::Reverse((weight(*after), weight(*before))));
        let mut table = Table::new(["line"].into_iter().chain(Events::NAMES).chain([""]));
        for (&line, &events) in lines.into_iter().take(most) {
            let change = |pair| match pair {
                (0, 0) => Cell::Number(String::new()),
                (before, after) => Cell::Number(format!("{} → {}", grouped(before), grouped(after))),
            };
            let excerpt: String = source(sources, line).trim().chars().take(60).collect();
            let cells = [Cell::Text(place(line))].into_iter().chain(pairs(events).map(change));
            table.rows.push(cells.chain([Cell::Text(excerpt)]).collect());
        }
        let mut sections = vec![self.totals_table().text(), format!("{}\n", self.floor_sentence()), table.text()];
        sections.extend((!self.survivors.is_empty()).then(|| self.survivors_table(most).text()));
        sections.join("\n")
    }

    pub fn json(&self) -> String {
        let events = |events: Events| -> Value {
            Events::NAMES.iter().map(|name| name.replace(' ', "_")).zip(events.columns()).collect()
        };
        let at = |line: Line, mut object: Value| {
            (object["file"], object["line"]) = (json!(line.map(|it| it.0.as_str())), json!(line.map(|it| it.1)));
            object
        };
        let both = |[before, after]: [Events; 2]| json!({ "before": events(before), "after": events(after) });
        let survivors = self
            .survivors
            .iter()
            .map(|it| at(it.line, json!({ "retains": it.retains, "of": it.subject, "reason": it.reason })));
        let profile = json!({
            "totals": both(self.totals),
            "floor": self.floor.map(|(floor, is_whole)| json!({ "needed": floor.needed, "of": floor.retains, "whole_run": is_whole })),
            "lines": self.lines.iter().map(|(&line, &counts)| at(line, both(counts))).collect::<Value>(),
            "survivors": survivors.collect::<Value>(),
        });
        format!("{profile:#}\n")
    }

    pub fn html(&self, sources: &SourceMap, most: usize) -> String {
        let files: silo_ir::OrderedSet<_> = self.lines.keys().flatten().map(|&(file, _)| file).collect();
        let title = format!("Profile of {}", files.iter().map(|&file| short_name(file)).collect::<Vec<_>>().join(", "));
        let cards: String = Events::NAMES.into_iter().zip(pairs(self.totals)).map(card).collect();
        let mut body = format!("<main><h1>{}</h1>\n<div class=\"cards\">{cards}</div>\n", escape(&title));
        body += &format!("<p><b>{}</b> {FLOOR}</p>\n", self.floor_sentence());
        if !self.survivors.is_empty() {
            body += &format!("<h2>Retains that survive</h2>\n{}", self.survivors_table(most).html());
        }
        body.extend(files.into_iter().map(|file| self.listing(sources, file)));
        page(&title, include_str!("profile.css"), &(body + "</main>"))
    }

    /// The source, with each line's counts beside it, shaded by their share of the largest.
    fn listing(&self, sources: &SourceMap, file: Symbol) -> String {
        let peaks = self
            .lines
            .values()
            .fold([1; 5], |peaks, [_, after]| std::array::from_fn(|at| peaks[at].max(after.columns()[at])));
        let row = |(number, text): (u32, &str)| {
            let events = self.lines.get(&Some((file, number))).copied().unwrap_or_default();
            let cell = |((before, after), peak): ((u64, u64), u64)| match (before, after) {
                (0, 0) => "<td></td><td></td>".to_owned(),
                _ => format!(
                    "<td class=\"number before\">{}</td><td class=\"number after\" style=\"--heat:{:.0}%\">{}</td>",
                    grouped(before),
                    45.0 * (after as f64 / peak as f64).sqrt(),
                    grouped(after),
                ),
            };
            let cells: String = pairs(events).zip(peaks).map(cell).collect();
            format!(
                "<tr id=\"{}\">{cells}<td class=\"number before\">{number}</td><td class=\"code\">{}</td></tr>\n",
                escape(&place(Some((file, number)))),
                escape(text)
            )
        };
        let header: String =
            Events::NAMES.map(|name| format!("<th class=\"number\" colspan=\"2\">{name}</th>")).concat();
        let rows: String = (1..).zip(file_text(sources, file).lines()).map(row).collect();
        format!(
            "<h2>{}</h2><p>Each count is shown before optimisation, in grey, and after it.</p>\n\
             <table class=\"listing\"><thead><tr>{header}<th colspan=\"2\"></th></tr></thead><tbody>\n{rows}</tbody></table>\n",
            escape(file.as_str()),
        )
    }
}

fn card((name, (before, after)): (&str, (u64, u64))) -> String {
    let share = if before == 0 { 0.0 } else { (100.0 * after as f64 / before as f64).min(100.0) };
    format!(
        "<div class=\"card\">{name}<b>{}</b><div class=\"meter\"><i style=\"width:{share:.1}%\"></i></div>from {}</div>",
        grouped(after),
        grouped(before),
    )
}

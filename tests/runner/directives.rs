//! Holds printed text against the `CHECK` comments of a file.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Later,
    Next,
    Not,
    Label,
}

struct Directive<'a> {
    kind: Kind,
    pattern: &'a str,
    line: usize,
}

pub fn check(file: &str, prefix: &str, printed: &str) -> Result<(), String> {
    let directives = parse(file, prefix)?;
    let lines: Vec<_> = printed.lines().collect();
    // Labels are found first, so that no directive can match past the next label.
    let sections: Vec<_> = directives.chunk_by(|_, next| next.kind != Kind::Label).collect();
    let mut starts = Vec::new();
    let mut from = 0;
    for first in sections.iter().map(|section| &section[0]) {
        let start = if first.kind == Kind::Label { from + first.find(&lines[from..])? } else { 0 };
        from = start + usize::from(first.kind == Kind::Label);
        starts.push(start);
    }
    starts.push(lines.len());
    std::iter::zip(sections, starts.windows(2))
        .try_for_each(|(section, at)| check_section(section, &lines[at[0]..at[1]]))
}

fn check_section(directives: &[Directive<'_>], mut rest: &[&str]) -> Result<(), String> {
    let mut forbidden = Vec::new();
    for directive in directives {
        let found = match directive.kind {
            Kind::Not => {
                forbidden.push(directive);
                continue;
            }
            Kind::Next => directive.find(&rest[..rest.len().min(1)])?,
            Kind::Later | Kind::Label => directive.find(rest)?,
        };
        forbidden.drain(..).try_for_each(|directive| directive.forbid(&rest[..found]))?;
        rest = &rest[found + 1..];
    }
    forbidden.into_iter().try_for_each(|directive| directive.forbid(rest))
}

fn parse<'a>(file: &'a str, prefix: &str) -> Result<Vec<Directive<'a>>, String> {
    let (marker, mut directives) = (format!("// {prefix}"), Vec::new());
    for (line, text) in (1..).zip(file.lines()) {
        let Some((suffix, pattern)) = text.split_once(&marker).and_then(|(_, rest)| rest.split_once(':')) else {
            continue;
        };
        let kind = match suffix {
            "" => Kind::Later,
            "-NEXT" => Kind::Next,
            "-NOT" => Kind::Not,
            "-LABEL" => Kind::Label,
            _ => return Err(format!("line {line}: there is no directive `{prefix}{suffix}`")),
        };
        directives.push(Directive { kind, pattern: pattern.trim(), line });
    }
    if directives.is_empty() { Err(format!("there is no {prefix} line")) } else { Ok(directives) }
}

impl Directive<'_> {
    fn matches(&self, line: &str) -> bool {
        self.pattern.split("...").try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }

    fn find(&self, lines: &[&str]) -> Result<usize, String> {
        let found = lines.iter().position(|line| self.matches(line));
        found.ok_or_else(|| format!("line {}: did not find `{}`", self.line, self.pattern))
    }

    fn forbid(&self, lines: &[&str]) -> Result<(), String> {
        match lines.iter().find(|line| self.matches(line)) {
            Some(found) => Err(format!("line {}: found `{}` in `{}`", self.line, self.pattern, found.trim())),
            None => Ok(()),
        }
    }
}

//! A comparison as text, CSV, JSON and a page.

use serde_json::{Value, json};

use super::{Comparison, METRICS, Measurement, Metric};
use crate::report::html::{escape, page, prose};
use crate::report::{Cell, Table};

/// A bar of a chart is full at this ratio, or at its inverse.
const LEAST_RANGE: f64 = 1.25;

impl Metric {
    fn title(&self) -> String {
        if self.is_time { format!("{} ms", self.name) } else { self.name.to_owned() }
    }

    fn cell(&self, measured: &Measurement) -> Cell {
        let figure = (self.of)(measured);
        if self.is_time { Cell::Number(format!("{figure:.1}")) } else { Cell::count(figure as u64) }
    }
}

impl Comparison {
    fn details(&self) -> Table {
        let titles = ["program".to_owned(), "pipeline".to_owned()].into_iter().chain(METRICS.iter().map(Metric::title));
        let mut table = Table::new(titles.chain(["run time spread %".to_owned(), "failure".to_owned()]));
        for (program, results) in &self.programs {
            for (pipeline, result) in self.pipelines.iter().zip(results) {
                let mut row = vec![Cell::text(program), Cell::text(pipeline)];
                if let Ok(measured) = result {
                    row.extend(METRICS.iter().map(|metric| metric.cell(measured)));
                    row.push(Cell::Number(format!("{:.1}", 100.0 * measured.spread())));
                }
                row.resize(table.header.len() - 1, Cell::text(""));
                row.push(Cell::text(result.as_ref().err().map_or("", String::as_str)));
                table.rows.push(row);
            }
        }
        table
    }

    fn means(&self) -> Table {
        let mut table = Table::new(["pipeline"].into_iter().chain(METRICS.iter().map(|metric| metric.name)));
        for (index, pipeline) in self.pipelines.iter().enumerate().skip(1) {
            let cell = |metric| {
                Cell::Number(self.mean_ratio(index, metric).map(|ratio| format!("{ratio:.3}")).unwrap_or_default())
            };
            table.rows.push(std::iter::once(Cell::text(pipeline)).chain(METRICS.iter().map(cell)).collect());
        }
        table
    }

    fn means_caption(&self) -> String {
        format!("Geometric means of the ratios to {}", self.pipelines[0])
    }

    pub fn text(&self) -> String {
        match self.pipelines.len() {
            1 => self.details().text(),
            _ => format!("{}\n{}:\n{}", self.details().text(), self.means_caption(), self.means().text()),
        }
    }

    pub fn csv(&self) -> String {
        self.details().csv()
    }

    pub fn json(&self) -> String {
        let key = |name: &str| name.replace(' ', "_");
        let result = |(pipeline, result): (&String, &Result<Measurement, String>)| {
            let mut object = match result {
                Err(failure) => json!({ "failure": failure }),
                Ok(measured) => {
                    let figure = |metric: &Metric| match (metric.of)(measured) {
                        time if metric.is_time => json!(time),
                        count => json!(count as u64),
                    };
                    let mut object: Value =
                        METRICS.iter().map(|metric| (key(&metric.title()), figure(metric))).collect();
                    object["runs_ms"] = measured.run_times.iter().map(|time| time.as_secs_f64() * 1e3).collect();
                    object
                }
            };
            object["pipeline"] = json!(pipeline);
            object
        };
        let programs = self.programs.iter().map(|(name, results)| {
            json!({ "program": name, "results": self.pipelines.iter().zip(results).map(result).collect::<Value>() })
        });
        let means = self.pipelines.iter().enumerate().map(|(index, pipeline)| {
            let ratios: Value =
                METRICS.iter().map(|metric| (key(metric.name), self.mean_ratio(index, metric))).collect();
            json!({ "pipeline": pipeline, "ratios": ratios })
        });
        format!(
            "{:#}\n",
            json!({ "programs": programs.collect::<Value>(), "geometric_means": means.collect::<Value>() })
        )
    }

    pub fn html(&self) -> String {
        let counted = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let title = counted(self.programs.len(), "program") + " under " + &counted(self.pipelines.len(), "pipeline");
        let mut body =
            format!("<main><h1>{title}</h1>\n<p>Less is better throughout. Bars are on a logarithmic scale.</p>\n");
        body.extend(self.failures().iter().map(|failure| format!("<p class=\"failure\">{}</p>\n", prose(failure))));

        let others = || self.pipelines.iter().enumerate().skip(1);
        let means = others().map(|(index, name)| (name, METRICS.iter().map(|it| self.mean_ratio(index, it)).collect()));
        body += &format!("<h2>{}</h2>\n{}", escape(&self.means_caption()), chart(means.collect()));
        for (index, pipeline) in others() {
            let ratios = self.programs.iter().map(|(name, results)| {
                let pair = results[index].as_ref().ok().zip(results[0].as_ref().ok());
                (name, METRICS.iter().map(|metric| pair.map(|(it, baseline)| metric.ratio(it, baseline))).collect())
            });
            let state = if self.pipelines.len() <= 4 { " open" } else { "" };
            body += &format!(
                "<details{state}><summary>{}, by program</summary>\n{}</details>\n",
                escape(pipeline),
                chart(ratios.collect())
            );
        }
        body += &format!("<h2>Measurements</h2>\n<div class=\"details\">{}</div></main>", self.details().html());
        page(&title, include_str!("compare.css"), &body)
    }
}

/// A bar for each row and metric, from a ratio of one. Each metric has its own scale.
fn chart(rows: Vec<(&String, Vec<Option<f64>>)>) -> String {
    let range = |column: usize| {
        rows.iter().filter_map(|row| row.1[column]).fold(LEAST_RANGE.ln(), |most, it| most.max(it.ln().abs()))
    };
    let bar = |(column, ratio): (usize, &Option<f64>)| match *ratio {
        None => "<td></td>".to_owned(),
        Some(ratio) => {
            let (side, width) = (if ratio > 1.0 { "worse" } else { "better" }, 50.0 * ratio.ln().abs() / range(column));
            let figure = match ratio {
                ..0.01 => format!("{ratio:.0e}"),
                ..100.0 => format!("{ratio:.2}"),
                _ => format!("{ratio:.0}"),
            };
            format!("<td><div class=\"bar\"><i class=\"{side}\" style=\"width:{width:.1}%\"></i></div>{figure}</td>")
        }
    };
    let header: String = METRICS.iter().map(|metric| ["<th>", metric.name, "</th>"].concat()).collect();
    let lines = rows.iter().map(|(name, ratios)| {
        format!("<tr><td>{}</td>{}</tr>\n", escape(name), ratios.iter().enumerate().map(bar).collect::<String>())
    });
    format!(
        "<div class=\"scroll\"><table class=\"chart\"><thead><tr><th></th>{header}</tr></thead><tbody>\n{}</tbody></table></div>\n",
        lines.collect::<String>()
    )
}

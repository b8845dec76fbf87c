//! LCOV's tracefile: for each source file `SF:<path>`, then `DA:<line>,<count>`, then `end_of_record`.
//!
//! All other records are passed over. Each tool and each version of lcov has some of its own.

use super::report::{CoverageReport, Lines, parse_line};

pub fn parse(text: &str) -> Result<CoverageReport, String> {
    let mut report = CoverageReport::default();
    let mut file: Option<(&str, Lines)> = None;
    for (index, record) in text.lines().map(str::trim).enumerate() {
        let at_line = |problem: &str| format!("line {}: {problem}", index + 1);
        if let Some(path) = record.strip_prefix("SF:") {
            if file.replace((path, Lines::new())).is_some() {
                return Err(at_line("the file before this one has no `end_of_record`"));
            }
        } else if let Some(fields) = record.strip_prefix("DA:") {
            let (_, lines) = file.as_mut().ok_or_else(|| at_line("`DA:` comes before `SF:`"))?;
            // A checksum may follow the count.
            let mut fields = fields.split(',');
            let line = parse_line(fields.next().unwrap_or(""), fields.next().unwrap_or(""));
            lines.push(line.map_err(|problem| at_line(&problem))?);
        } else if record == "end_of_record"
            && let Some((path, lines)) = file.take()
        {
            report.add(path, &lines);
        }
    }
    match file {
        Some(_) => Err("it is cut off before `end_of_record`".to_owned()),
        None => Ok(report),
    }
}

//! Reading a coverage report. Each format is read piece by piece, with no tree in memory.

mod cobertura;
mod lcov;
mod report;
#[cfg(test)]
mod tests;

pub use report::CoverageReport;

/// Reads LCOV or Cobertura, told apart by the content. The error says what is wrong, and where.
pub fn parse_coverage(text: &str) -> Result<CoverageReport, String> {
    let is_xml = text.trim_start().starts_with('<');
    let report = if is_xml { cobertura::parse(text)? } else { lcov::parse(text)? };
    if report.paths().next().is_none() {
        return Err("it has no file's coverage in LCOV or Cobertura format".to_owned());
    }
    Ok(report)
}

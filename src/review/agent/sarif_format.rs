//! The parts of SARIF 2.1 that say what a linter found, and where.

use std::collections::HashMap;

use serde::Deserialize;

use crate::{
    error::Result,
    model::{decode_input, parse_json},
};

/// A whole report. What it holds besides is ignored.
#[derive(Deserialize)]
pub struct Report {
    pub(super) runs: Vec<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Run {
    pub tool: Tool,
    /// Null if the tool failed to run.
    pub results: Option<Vec<SarifResult>>,
    artifacts: Vec<Artifact>,
    original_uri_base_ids: HashMap<String, ArtifactLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tool {
    pub driver: Driver,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Driver {
    pub name: String,
    rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    id: Option<String>,
    default_configuration: Configuration,
    message_strings: HashMap<String, Message>,
    short_description: Option<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration {
    level: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Artifact {
    location: ArtifactLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SarifResult {
    rule_id: Option<String>,
    /// -1 stands for none, in every index.
    rule_index: Option<i64>,
    kind: Option<String>,
    level: Option<String>,
    baseline_state: Option<String>,
    suppressions: Option<Vec<Suppression>>,
    message: Message,
    locations: Vec<Location>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Suppression {
    status: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    text: Option<String>,
    markdown: Option<String>,
    id: Option<String>,
    arguments: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ArtifactLocation {
    uri: Option<String>,
    uri_base_id: Option<String>,
    index: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Region {
    start_line: Option<u32>,
    end_line: Option<u32>,
}

impl Report {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decode_input(bytes, "The SARIF report")?;
        parse_json(text.as_bytes(), "SARIF report", &mut drop)
    }
}

impl SarifResult {
    /// A report may also list what passed, what is gone, and what was suppressed.
    pub fn is_a_problem(&self) -> bool {
        let mut suppressions = self.suppressions.iter().flatten();
        !matches!(self.kind.as_deref(), Some("pass" | "notApplicable"))
            && self.baseline_state.as_deref() != Some("absent")
            && !suppressions.any(|it| matches!(it.status.as_deref(), None | Some("accepted")))
    }

    /// Its first and last line, counted from 1.
    pub fn lines(&self) -> Option<(u32, u32)> {
        let region = &self.locations.first()?.physical_location.region;
        let first = region.start_line.filter(|line| *line > 0)?;
        Some((first, region.end_line.unwrap_or(first).max(first)))
    }
}

fn item_at<T>(items: &[T], index: Option<i64>) -> Option<&T> {
    match usize::try_from(index?) {
        Ok(index) => items.get(index),
        Err(_) => None,
    }
}

impl Run {
    fn location_of<'a>(&'a self, result: &'a SarifResult) -> Option<&'a ArtifactLocation> {
        let location = &result.locations.first()?.physical_location.artifact_location;
        if location.uri.is_some() {
            return Some(location);
        }
        Some(&item_at(&self.artifacts, location.index)?.location)
    }

    pub fn uri_of<'a>(&'a self, result: &'a SarifResult) -> Option<&'a str> {
        self.location_of(result)?.uri.as_deref()
    }

    /// The address that the result's own is relative to, if the report gives it.
    pub fn base_of<'a>(&'a self, result: &'a SarifResult) -> Option<&'a str> {
        let name = self.location_of(result)?.uri_base_id.as_ref()?;
        self.original_uri_base_ids.get(name)?.uri.as_deref()
    }

    fn rule_of(&self, result: &SarifResult) -> Option<&Rule> {
        let rules = &self.tool.driver.rules;
        let by_id = || rules.iter().find(|rule| rule.id.is_some() && rule.id == result.rule_id);
        item_at(rules, result.rule_index).or_else(by_id)
    }

    pub fn rule_id_of<'a>(&'a self, result: &'a SarifResult) -> Option<&'a str> {
        result.rule_id.as_deref().or_else(|| self.rule_of(result)?.id.as_deref())
    }

    pub fn level_of<'a>(&'a self, result: &'a SarifResult) -> &'a str {
        let of_rule = || self.rule_of(result)?.default_configuration.level.as_deref();
        result.level.as_deref().or_else(of_rule).unwrap_or("warning")
    }

    /// The result's own words, or else its rule's, with the arguments filled in. It is never blank.
    pub fn message_of(&self, result: &SarifResult) -> String {
        let own = &result.message;
        let rule = self.rule_of(result);
        let template = rule.and_then(|rule| rule.message_strings.get(own.id.as_ref()?));
        let description = rule.and_then(|rule| rule.short_description.as_ref());
        let messages = [Some(own), template, description].into_iter().flatten();
        let mut texts = messages
            .flat_map(|message| {
                [message.markdown.clone(), message.text.as_deref().map(as_markdown)]
            })
            .flatten();
        let Some(text) = texts.find(|text| !text.trim().is_empty()) else {
            return "The linter gave no message.".to_owned();
        };
        // `{0}` stands for the first argument, and so on. Any other brace is kept as it is.
        let mut pieces = text.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if let Some((number, rest)) = piece.split_once('}')
                && let Ok(number) = number.parse::<usize>()
                && let Some(argument) = own.arguments.get(number)
            {
                let is_in_code = filled.matches('`').count() % 2 == 1;
                if is_in_code {
                    filled.push_str(argument);
                } else {
                    filled.push_str(&as_markdown(argument));
                }
                filled.push_str(rest);
            } else {
                filled.push('{');
                filled.push_str(piece);
            }
        }
        filled
    }
}

/// Plain text as Markdown that reads the same, so that `a*b*c` and `__init__` keep their signs.
/// Linters put code between backticks even in plain text, and that stays code.
fn as_markdown(text: &str) -> String {
    let mut pieces = Vec::new();
    for (index, piece) in text.split('`').enumerate() {
        let mut piece = piece.to_owned();
        let is_code = index % 2 == 1;
        if !is_code {
            for (sign, escaped) in [("*", r"\*"), ("$", r"\$"), ("~", r"\~"), ("__", r"\_\_")] {
                piece = piece.replace(sign, escaped);
            }
        }
        pieces.push(piece);
    }
    pieces.join("`")
}

//! The parts of SARIF 2.1 that say what a linter found, and where.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::value::RawValue;

use crate::{
    error::Result,
    model::{CritiqueType, parse_large_json},
    review::agent::report_paths::Address,
};

/// A whole report. What it holds besides is ignored.
#[derive(Deserialize)]
pub struct Report<'a> {
    #[serde(borrow)]
    pub(super) runs: Vec<Run<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Run<'a> {
    tool: Tool,
    /// Null if the tool failed to run. They are parsed one at a time, to save memory.
    #[serde(borrow)]
    results: Option<Vec<&'a RawValue>>,
    artifacts: Vec<Artifact>,
    invocations: Vec<Invocation>,
    original_uri_base_ids: HashMap<String, ArtifactLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tool {
    driver: Component,
    extensions: Vec<Component>,
}

/// The linter itself, or a plug-in or a pack of rules.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Component {
    name: String,
    guid: Option<String>,
    rules: Vec<Rule>,
    global_message_strings: HashMap<String, Message>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    id: Option<String>,
    guid: Option<String>,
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
#[serde(default, rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
    rule_configuration_overrides: Vec<Override>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Override {
    descriptor: RuleReference,
    configuration: Configuration,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RuleReference {
    id: Option<String>,
    /// -1 stands for none, in every index.
    index: Option<f64>,
    guid: Option<String>,
    tool_component: Option<ComponentReference>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct ComponentReference {
    index: Option<f64>,
    guid: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Artifact {
    location: ArtifactLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SarifResult {
    rule_id: Option<String>,
    rule_index: Option<f64>,
    rule: RuleReference,
    kind: Option<String>,
    level: Option<String>,
    baseline_state: Option<String>,
    suppressions: Option<Vec<Suppression>>,
    provenance: Provenance,
    message: Message,
    locations: Vec<Location>,
    analysis_target: Option<ArtifactLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Provenance {
    invocation_index: Option<f64>,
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
    index: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Region {
    #[serde(deserialize_with = "line_or_column")]
    start_line: Option<u32>,
    #[serde(deserialize_with = "line_or_column")]
    end_line: Option<u32>,
    /// The column after the last one.
    #[serde(deserialize_with = "line_or_column")]
    pub end_column: Option<u32>,
    pub snippet: Snippet,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Snippet {
    pub text: Option<String>,
}

/// JSON Schema calls `12.0` an integer. Some linters write 0 or -1 for none.
fn line_or_column<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    match Option::<f64>::deserialize(input)? {
        Some(number) if number.fract() != 0.0 => Err(D::Error::custom("expected a whole number")),
        number => Ok(number.filter(|number| *number > 0.0).map(|number| number as u32)),
    }
}

fn item_at<T>(items: &[T], index: Option<f64>) -> Option<&T> {
    items.get(index.filter(|index| *index >= 0.0)? as usize)
}

impl<'a> Report<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        parse_large_json(text, "SARIF report")
    }
}

impl Region {
    /// Its first and last line, counted from 1.
    pub fn lines(&self) -> Option<(u32, u32)> {
        let first = self.start_line?;
        let last = self.end_line.unwrap_or(first).max(first);
        // A region that takes its last line break with it ends at the start of the next line.
        let ends_before_line = last > first && self.end_column == Some(1);
        Some((first, last - u32::from(ends_before_line)))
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

    pub fn region(&self) -> Option<&Region> {
        Some(&self.locations.first()?.physical_location.region)
    }
}

fn plain_path(uri: &str) -> String {
    let path = uri.strip_prefix("file://localhost/").map(|path| format!("/{path}"));
    let other = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
    percent_decode_str(path.as_deref().unwrap_or(other)).decode_utf8_lossy().replace('\\', "/")
}

impl Run<'_> {
    pub fn tool_name(&self) -> &str {
        &self.tool.driver.name
    }

    /// Whether the linter says that it did not get through its work.
    pub fn has_failed(&self) -> bool {
        let has_failed = |it: &Invocation| it.execution_successful == Some(false);
        self.results.is_none() || self.invocations.iter().any(has_failed)
    }

    pub fn result_count(&self) -> usize {
        self.results.as_ref().map_or(0, Vec::len)
    }

    /// The result at `index`, which must be below [`Self::result_count`].
    pub fn result(&self, index: usize) -> Result<SarifResult> {
        let raw = self.results.as_deref().unwrap_or_default()[index];
        parse_large_json(raw.get(), &format!("SARIF report's result {}", index + 1))
    }

    /// The result's file, with each base put before it that the report spells out (section 3.14.14).
    pub fn address_of(&self, result: &SarifResult) -> Option<Address> {
        let own = result.locations.first().map(|it| &it.physical_location.artifact_location);
        let mut location = own.or(result.analysis_target.as_ref())?;
        if location.uri.is_none() {
            location = &item_at(&self.artifacts, location.index)?.location;
        }
        let path = plain_path(location.uri.as_ref()?);
        let mut address = Address { path, base: location.uri_base_id.clone() };
        let mut seen = HashSet::new();
        while !address.is_absolute()
            && let Some(name) = &address.base
            && let Some(base) = self.original_uri_base_ids.get(name)
            && let Some(uri) = &base.uri
        {
            // Bases that name each other in a circle lead nowhere.
            if !seen.insert(name.clone()) {
                return None;
            }
            let folder = plain_path(uri);
            if !folder.is_empty() {
                address.path = format!("{}/{}", folder.trim_end_matches('/'), address.path);
            }
            address.base.clone_from(&base.uri_base_id);
        }
        Some(address)
    }

    fn rule_of(&self, result: &SarifResult) -> Option<(&Component, &Rule)> {
        let mut reference = result.rule.clone();
        reference.id = reference.id.or_else(|| result.rule_id.clone());
        reference.index = reference.index.or(result.rule_index);
        self.find_rule(&reference)
    }

    /// The rule that `reference` means, with the component that has it (sections 3.52.3 and 3.54.2).
    fn find_rule(&self, reference: &RuleReference) -> Option<(&Component, &Rule)> {
        let Tool { driver, extensions } = &self.tool;
        let all = || [driver].into_iter().chain(extensions);
        let named = reference.tool_component.as_ref().and_then(|named| {
            let by_guid = || all().find(|it| it.guid.is_some() && it.guid == named.guid);
            item_at(extensions, named.index).or_else(by_guid)
        });
        let home = named.unwrap_or(driver);
        // The id `CA5350/md5` is a case of the rule `CA5350`.
        let has_id = |rule: &Rule, id: &str| {
            let rest = rule.id.as_deref().and_then(|own| id.strip_prefix(own));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let id = reference.id.as_deref();
        let by_index = item_at(&home.rules, reference.index);
        if let Some(rule) = by_index.filter(|rule| id.is_none_or(|id| has_id(rule, id))) {
            return Some((home, rule));
        }
        // A report need not say which extension has the rule.
        [home].into_iter().chain(extensions).find_map(|component| {
            let is_meant = |rule: &&Rule| {
                let has_guid = rule.guid.is_some() && rule.guid == reference.guid;
                has_guid || id.is_some_and(|id| has_id(rule, id))
            };
            let rules = component.rules.iter().filter(is_meant);
            Some((component, rules.max_by_key(|rule| rule.id.as_ref().map(String::len))?))
        })
    }

    pub fn rule_id_of<'a>(&'a self, result: &'a SarifResult) -> Option<&'a str> {
        let own = result.rule_id.as_deref().or(result.rule.id.as_deref());
        own.or_else(|| self.rule_of(result)?.1.id.as_deref())
    }

    /// Only a failure at the level `error` or `warning` requires a fix (sections 3.27.9 and 3.27.10).
    pub fn type_of(&self, result: &SarifResult) -> CritiqueType {
        let level = result.level.as_deref().or_else(|| self.configured_level(result));
        let is_failure = matches!(result.kind.as_deref(), None | Some("fail"));
        if is_failure && !matches!(level, Some("note" | "none")) {
            CritiqueType::FixRequired
        } else {
            CritiqueType::Note
        }
    }

    /// The level that the result's rule was run with.
    fn configured_level(&self, result: &SarifResult) -> Option<&str> {
        let (_, rule) = self.rule_of(result)?;
        let only = if self.invocations.len() == 1 { self.invocations.first() } else { None };
        let invocation = item_at(&self.invocations, result.provenance.invocation_index).or(only);
        let overrides = invocation.into_iter().flat_map(|it| &it.rule_configuration_overrides);
        let is_for_rule = |it: &&Override| {
            self.find_rule(&it.descriptor).is_some_and(|(_, other)| std::ptr::eq(rule, other))
        };
        let overridden =
            overrides.filter(is_for_rule).find_map(|it| it.configuration.level.as_deref());
        overridden.or(rule.default_configuration.level.as_deref())
    }

    /// The result's own words, or else its rule's, with the arguments filled in. It is never blank.
    pub fn message_of(&self, result: &SarifResult) -> String {
        let own = &result.message;
        let (component, rule) = self.rule_of(result).unzip();
        let template = own.id.as_ref().and_then(|id| {
            let global = &component.unwrap_or(&self.tool.driver).global_message_strings;
            rule.and_then(|rule| rule.message_strings.get(id)).or(global.get(id))
        });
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

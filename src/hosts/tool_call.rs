//! Telling from an agent's tool call which reviews it has created or waited on.
//!
//! No host tells both its commands and its MCP servers which conversation they serve. The hook that
//! runs after a call is told, and it sees the call's input and output.

use regex::Regex;
use serde_json::Value;

/// More reviews than this in one output are a listing, and not the agent's own.
const MOST_REVIEWS: usize = 5;
const UUID: &str = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/// What one call of a tool did with suikou.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ToolCall {
    /// Whether it created a review, or waited on one, as the work's author.
    pub takes_reviews: bool,
    /// The ids of those reviews, whole or short. Some may turn out to name none.
    pub reviews: Vec<String>,
    pub runs_check: bool,
}

impl ToolCall {
    pub(super) fn read(tool: &str, input: &Value, response: &Value) -> Self {
        let mut call = Self::default();
        if let Some(script) = input["command"].as_str() {
            for command in script.split([';', '&', '|', '\n', '(', ')', '`']) {
                call.add_command(command);
            }
        } else if tool.contains("suikou") && input["as"].is_null() {
            call.takes_reviews = tool.ends_with("_start_review") || tool.ends_with("_wait");
            call.reviews.extend(input["review_id"].as_str().map(str::to_owned));
        }
        if call.takes_reviews {
            call.add_printed_ids(&response.to_string());
        } else {
            call.reviews.clear();
        }
        call
    }

    /// Adds one command of a shell script. It may start with a variable, or a word such as `until`.
    fn add_command(&mut self, command: &str) {
        let is_ours = |word: &str| matches!(word.rsplit('/').next(), Some("suikou" | "revizorro"));
        let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let arguments: Vec<_> = words.skip_while(|word| !is_ours(word)).skip(1).collect();
        let has_option = |name| arguments.iter().any(|word| word.split('=').next() == Some(name));
        match arguments[..] {
            ["check", ..] => self.runs_check = true,
            _ if has_option("--as") || has_option("--check") => {}
            ["wait", ref rest @ ..] | ["review", "wait", ref rest @ ..] => {
                self.takes_reviews = true;
                let ids = rest.iter().filter(|word| is_id(word));
                self.reviews.extend(ids.map(|id| (*id).to_owned()));
            }
            ["review"] | ["review", "create" | "create-diff", ..] => self.takes_reviews = true,
            ["review", option, ..] if option.starts_with("--") => self.takes_reviews = true,
            _ => {}
        }
    }

    fn add_printed_ids(&mut self, output: &str) {
        // Hosts wrap suikou's JSON in strings of their own, so its quotes may be escaped.
        self.add_matches(&format!(r#"review(?:_id|Id)[\\":\s]+({UUID})"#), output);
        // The agent may have picked the id out of the line, as with `jq`.
        if self.reviews.is_empty() {
            self.add_matches(&format!("({UUID})"), output);
        }
        self.reviews.sort();
        self.reviews.dedup();
        if self.reviews.len() > MOST_REVIEWS {
            self.reviews.clear();
        }
    }

    fn add_matches(&mut self, pattern: &str, output: &str) {
        let pattern = Regex::new(pattern).expect("the pattern is a constant");
        self.reviews.extend(pattern.captures_iter(output).map(|found| found[1].to_owned()));
    }
}

fn is_id(word: &str) -> bool {
    word.len() >= 6 && word.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const ID: &str = "01a2cd58-6ffb-7301-8dec-1c47d35d6d70";
    const OTHER: &str = "01a2cd58-6ffb-7301-8dec-000000000000";

    fn taken(command: &str, stdout: &str) -> Vec<String> {
        ToolCall::read("Bash", &json!({ "command": command }), &json!({ "stdout": stdout })).reviews
    }

    #[test]
    fn a_command_takes_the_review_that_it_prints_or_names() {
        let line = json!({ "review_id": ID, "project_id": OTHER }).to_string();
        for command in [
            "suikou review create-diff --name 'A; b'",
            "cd x && ~/bin/suikou review create a.md",
            "revizorro review --push replies.json",
            "suikou review",
            "until suikou wait \"$REVIEW\"; do :; done",
        ] {
            assert_eq!(taken(command, &line), [ID], "{command}");
        }
        assert_eq!(taken("R=$(suikou review create-diff | jq -r .review_id); echo $R", ID), [ID]);
        assert_eq!(taken("suikou review wait --timeout 90 'd35d6d70'", OTHER), ["d35d6d70"]);
    }

    #[test]
    fn reading_a_review_or_waiting_as_another_agent_takes_none() {
        let line = json!({ "review_id": ID }).to_string();
        for command in [
            "suikou review export d35d6d70",
            "suikou review list",
            "suikou review --check",
            "suikou wait d35d6d70 --as critic",
            "suikou wait d35d6d70 --as=critic",
            "suikou comment reply 9c41f07a --body 'Run suikou wait d35d6d70'",
            "cat suikou.log",
        ] {
            assert_eq!(taken(command, &line), [""; 0], "{command}");
        }
    }

    #[test]
    fn a_tool_is_known_by_each_hosts_name_for_it() {
        let result = json!([{ "text": json!({ "review_id": ID }).to_string() }]);
        let taken = |tool: &str, input: Value| ToolCall::read(tool, &input, &result).reviews;
        for prefix in ["mcp__plugin_suikou_suikou__", "mcp__suikou__", "mcp_suikou_", "suikou_"] {
            assert_eq!(taken(&format!("{prefix}start_review"), json!({})), [ID]);
            assert_eq!(taken(&format!("{prefix}wait"), json!({ "review_id": ID })), [ID]);
            assert!(taken(&format!("{prefix}wait"), json!({ "as": "critic" })).is_empty());
            assert!(taken(&format!("{prefix}export"), json!({ "review_id": ID })).is_empty());
        }
        assert!(taken("mcp__other__wait", json!({})).is_empty());
    }
}

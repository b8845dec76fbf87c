//! What a message is about, in one line for a list.

use super::code::visible;
use crate::model::{PictureName, shorten};

/// The first line of `body` that is prose, cut to `length` characters. A message that has only
/// fences of code gives its first line of code.
pub fn gist(body: &str, length: usize) -> String {
    let mut open_fence = None;
    let mut is_suggestion = false;
    let mut first_code = None;
    for line in body.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match (open_fence, fence_of(line)) {
            (None, None) if line.starts_with("![") && !PictureName::all_in(line).is_empty() => {
                first_code = first_code.or(Some("A picture"));
            }
            (None, None) => return visible(shorten(line, length)),
            (None, Some(fence)) => {
                open_fence = Some(fence);
                is_suggestion |= line[fence.len()..].trim() == "suggestion";
            }
            // A fence is closed by a run that is at least as long, with nothing after it.
            (Some(open), Some(fence)) if fence == line && fence.starts_with(open) => {
                open_fence = None
            }
            (Some(_), _) => first_code = first_code.or(Some(line)),
        }
    }
    let text = match (is_suggestion, first_code) {
        (true, Some(code)) => format!("Suggests: {code}"),
        (true, None) => "Suggests removing the lines".to_owned(),
        (false, code) => code.unwrap_or(body).to_owned(),
    };
    visible(shorten(&text, length))
}

/// The run of three or more backticks or tildes that `line` starts with, if it could open a fence.
fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|first| matches!(first, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let fence = &line[..line.len() - rest.len()];
    let is_inline_code = mark == '`' && rest.contains('`');
    (fence.len() >= 3 && !is_inline_code).then_some(fence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_comes_before_code_and_no_fence_is_shown() {
        for (body, expected) in [
            ("\nUse a digit.\n\n```suggestion\n10\n```", "Use a digit."),
            ("```rust\nlet a;\n```\nThis is unused.", "This is unused."),
            ("```suggestion\n\n  let größe;\n```", "Suggests: let größe;"),
            ("```suggestion\n```", "Suggests removing the lines"),
            ("````md\n```\ninner\n```\n````\nAfter", "After"),
            ("![](attachment:0123456789abcdef0123456789abcdef.png)", "A picture"),
            ("![](attachment:0123456789abcdef0123456789abcdef.png)\nToo wide.", "Too wide."),
            ("~~~\nnever closed", "never closed"),
            ("```a``` is inline", "```a``` is inline"),
        ] {
            assert_eq!(gist(body, 80), expected);
        }
    }
}

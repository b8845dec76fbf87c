//! Properties of the text algorithms.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn text(lines: &[String]) -> Text {
    let joined: String = lines.iter().map(|line| format!("{line}\n")).collect();
    Text::decode(joined.into_bytes()).unwrap()
}

/// A file of functions that differ only in their names. Each takes four lines.
fn functions(names: &[u32]) -> Text {
    let function = |name| format!("fn f{name}() {{\n    retry(3)\n}}\n");
    let functions: Vec<_> = names.iter().map(function).collect();
    text(&functions)
}

/// The line of the body of the function at `index` in such a file.
fn body_line(index: usize) -> u32 {
    4 * index as u32 + 2
}

/// Few different lines, so that twins are everywhere.
fn repetitive() -> impl Strategy<Value = Vec<String>> {
    let line = prop::sample::select(&["{", "}", "", "x = 1", "call()", "  y"][..]);
    prop::collection::vec(line.prop_map(str::to_owned), 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_anchor_that_is_not_outdated_covers_its_quote(old in repetitive(), new in repetitive(), start in 1..40u32, more in 0..3u32) {
        let old = text(&old);
        let new = text(&new);
        let at = Tracker::new(&old, &new).follow(start, start + more);
        prop_assert!(1 <= at.start && at.start <= at.end && at.end as usize <= new.len());
        if !at.outdated {
            prop_assert_eq!(new.quote(at.start, at.end), old.quote(start, start + more));
        }
    }

    /// Every function has the same body, so only its name says whose that body is.
    #[test]
    fn a_comment_never_lands_in_another_function(
        kept in prop::sample::subsequence((0..8).collect::<Vec<u32>>(), 1..8).prop_shuffle(),
        chosen in 0..6u32,
    ) {
        let tracker = Tracker::new(&functions(&[0, 1, 2, 3, 4, 5]), &functions(&kept));
        let line = body_line(chosen as usize);
        let at = tracker.follow(line, line);
        match kept.iter().position(|name| *name == chosen) {
            Some(index) => prop_assert!(!at.outdated && at.start == body_line(index), "{at:?}"),
            None => {
                // A function that is new here may be ours under another name.
                let landed_in = kept[at.start as usize / 4 % kept.len()];
                prop_assert!(at.outdated || landed_in >= 6, "{at:?}");
            }
        }
    }

    #[test]
    fn hunks_turn_the_old_text_into_the_new(old in repetitive(), new in repetitive()) {
        let mut patched = old.clone();
        for hunk in hunks(&text(&old), &text(&new), Whitespace::Compare).into_iter().rev() {
            patched.splice(hunk.old, new[hunk.new].iter().cloned());
        }
        prop_assert_eq!(patched, new);
    }

    #[test]
    fn any_bytes_decode_into_as_many_lines_as_git_sees(bytes in prop::collection::vec(1..0xfeu8, 0..60)) {
        let text = Text::decode(bytes.clone()).unwrap();
        prop_assert_eq!(text.lines().count(), bytes.split_inclusive(|byte| *byte == b'\n').count());
    }
}

#[test]
fn only_the_words_that_differ_are_emphasised() {
    let old = "let größe = retry(3);";
    let new = "let größe = retry(policy.attempts);";
    let (removed, added) = changed_words(old, new).unwrap();
    let removed: Vec<_> = removed.into_iter().map(|span| &old[span]).collect();
    let added: Vec<_> = added.into_iter().map(|span| &new[span]).collect();
    assert_eq!(removed, ["3"]);
    assert_eq!(added, ["policy.attempts"]);
    assert_eq!(changed_words("nothing", "in common here"), None);
}

#[test]
fn a_byte_order_mark_names_the_encoding_and_is_no_part_of_the_first_line() {
    let files: [(&[u8], _); 4] = [
        (b"a\n", None),
        (b"\xef\xbb\xbfa\n", Some("UTF-8 with BOM")),
        (b"\xff\xfea\0\n\0", Some("UTF-16LE")),
        (b"\xfe\xff\0a\0\n", Some("UTF-16BE")),
    ];
    for (bytes, encoding) in files {
        let text = Text::decode(bytes.to_vec()).unwrap();
        assert_eq!(text.encoding, encoding);
        assert_eq!(text.lines().collect::<Vec<_>>(), ["a"]);
    }
}

//! Properties of the text algorithms.

use imara_diff::Token;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::text::{Decoding, encoding_named};

fn text(lines: &[String]) -> Text {
    let joined: String = lines.iter().map(|line| format!("{line}\n")).collect();
    Text::of_str(&joined)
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

fn tokens(lines: &[u32]) -> Vec<Token> {
    lines.iter().copied().map(Token).collect()
}

/// The hunks of two texts whose lines are given as numbers.
fn diff_numbers(old: &[u32], new: &[u32]) -> Vec<Hunk> {
    let input = hunk::intern(old.iter().copied(), new.iter().copied());
    lines::diff_lines(&input, |_| b"unindented")
}

/// A long text of few or many different lines, and the same after some edits, small and large.
fn long_and_edited() -> impl Strategy<Value = (Vec<u32>, Vec<u32>)> {
    prop::sample::select(&[1, 2, 5, 300, 3000, 100_000u32][..]).prop_flat_map(|kinds| {
        let lines = move |most| prop::collection::vec(0..kinds, 0..most);
        let edit = prop_oneof![
            4 => (0..12_000usize, 0..4usize, lines(4)),
            1 => (0..12_000usize, 0..5000usize, lines(5000))
        ];
        (lines(12_000), prop::collection::vec(edit, 0..10)).prop_map(|(old, edits)| {
            let mut new = old.clone();
            for (start, removed, added) in edits {
                new.splice(start.min(new.len())..(start + removed).min(new.len()), added);
            }
            (old, new)
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_hunks_of_a_long_text_turn_it_into_the_new_one((old, new) in long_and_edited()) {
        let mut patched = Vec::new();
        let mut done = 0;
        for (index, hunk) in diff_numbers(&old, &new).into_iter().enumerate() {
            prop_assert!(hunk.line_count() > 0);
            prop_assert!(index == 0 || hunk.old.start > done, "hunks touch");
            patched.extend_from_slice(&old[done..hunk.old.start]);
            prop_assert_eq!(patched.len(), hunk.new.start);
            patched.extend_from_slice(&new[hunk.new]);
            done = hunk.old.end;
        }
        patched.extend_from_slice(&old[done..]);
        prop_assert_eq!(patched, new);
    }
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
    fn a_run_is_found_wherever_it_stands(
        text in prop::collection::vec(0..2u32, 0..60),
        run in prop::collection::vec(0..2u32, 1..7),
    ) {
        let places: Vec<_> = (0..text.len()).filter(|at| text[*at..].starts_with(&run)).collect();
        prop_assert_eq!(track::occurrences(&tokens(&text), &tokens(&run)), places);
    }

    // Comments are stored with line numbers, so these must not depend on the encoding.
    #[test]
    fn any_bytes_decode_into_as_many_lines_as_git_sees(
        bytes in prop::collection::vec(prop_oneof![4 => 1..0xfeu8, 1 => Just(b'\n')], 0..60),
        name in prop::sample::select(&["utf-8", "latin1", "cp932", "eucJP", "gb18030", "big5"][..]),
    ) {
        let encoding = Some(encoding_named(name.as_bytes()).unwrap());
        let text = Text::decode(&bytes, Decoding { encoding, is_always_text: false }).unwrap();
        prop_assert_eq!(text.lines().count(), bytes.split_inclusive(|byte| *byte == b'\n').count());
    }

    #[test]
    fn invalid_bytes_hide_no_edit(old in stray_bytes(), new in stray_bytes()) {
        let decode = |bytes| Text::decode(bytes, Decoding::default()).unwrap();
        let hunks = hunks(&decode(&old), &decode(&new), Whitespace::Compare);
        prop_assert_eq!(hunks.is_empty(), old == new);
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
        let text = Text::decode(bytes, Decoding::default()).unwrap();
        assert_eq!(text.encoding, encoding);
        assert_eq!(text.lines().collect::<Vec<_>>(), ["a"]);
    }
}

#[test]
fn every_other_line_of_a_long_text_is_a_hunk_of_its_own() {
    let old: Vec<u32> = (0..100_000).collect();
    let new: Vec<u32> = old.iter().map(|line| line + line % 2 * 100_000).collect();
    let odd_lines = (1..100_000).step_by(2).map(|line| line..line + 1);
    let expected: Vec<_> = odd_lines.map(|line| Hunk { old: line.clone(), new: line }).collect();
    assert!(diff_numbers(&old, &new) == expected);
}

#[test]
fn a_block_that_moved_far_is_removed_once_and_added_once() {
    let old: Vec<u32> = (0..30_000).collect();
    let mut new = old.clone();
    new.rotate_left(9000);
    let expected =
        [Hunk { old: 0..9000, new: 0..0 }, Hunk { old: 30_000..30_000, new: 21_000..30_000 }];
    assert_eq!(diff_numbers(&old, &new), expected);
}

#[test]
fn edits_stay_small_in_a_long_text_whose_lines_all_repeat() {
    let old: Vec<u32> = (0..30_000).map(|line| line % 7000).collect();
    let mut new = old.clone();
    new.remove(29_000);
    new.splice(10..10, [7000; 1500]);
    let expected =
        [Hunk { old: 10..10, new: 10..1510 }, Hunk { old: 29_000..29_001, new: 30_500..30_500 }];
    assert_eq!(diff_numbers(&old, &new), expected);
}

#[test]
fn a_function_added_to_a_long_file_is_shown_whole() {
    let function = |name: usize| format!("#[test]\nfn test_{name}() {{\n    run();\n}}\n\n");
    let file = |names: Vec<usize>| {
        let source: String = names.into_iter().map(function).collect();
        Text::of_str(&source)
    };
    let old = file((0..3000).filter(|name| name % 7 != 3).collect());
    let new = file((0..3000).collect());
    let starts: Vec<_> =
        hunks(&old, &new, Whitespace::Compare).iter().map(|hunk| hunk.new.start).collect();
    assert_eq!(starts, (3..3000).step_by(7).map(|name| name * 5).collect::<Vec<_>>());
}

/// Short texts of pieces that could be mistaken for each other once they are decoded.
fn stray_bytes() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: [&[u8]; 6] = [b"\xe9", b"\xe8", b"<E9>", b"\xc3\xa9", b"\xef\xbf\xbd", b"\xc3"];
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..3).prop_map(|parts| parts.concat())
}

#[test]
fn an_invalid_byte_is_spelt_out_and_the_rest_is_untouched() {
    let long = "é".repeat(5000);
    let files = [
        ([long.as_bytes(), b"\x92s \xe6\x97"].concat(), format!("{long}<92>s <E6><97>")),
        (b"\xef\xbb\xbf\xc3\xa9\xe9".to_vec(), "é<E9>".to_owned()),
        (b"\xff\xfea\0\0\xd8b\0c".to_vec(), "a<00><D8>b<63>".to_owned()),
    ];
    for (bytes, expected) in files {
        assert_eq!(Text::decode(&bytes, Decoding::default()).unwrap().line(0), expected);
    }
}

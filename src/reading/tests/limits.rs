use super::*;
use crate::text::Decoding;

#[test]
fn a_file_that_is_too_large_or_minified_is_simply_to_read() {
    for filler in [format!("// {}\n", "x".repeat(10_000)), "// Some words.\n".repeat(150_000)] {
        let old = copies(3, "fetch(#);") + &filler;
        edit("a.js", &old, &old.replace("fetch", "load")).assert_none_folded();
    }
}

#[test]
fn a_tree_that_is_too_deep_counts_as_not_parsed() {
    let nested = |space| format!("x ={space}{}{};\n", "[".repeat(4000), "]".repeat(4000));
    edit("a.js", &nested(""), &nested(" ")).assert_none_folded();
}

#[test]
fn among_lines_that_are_all_alike_the_odd_one_is_found() {
    let lines = |name: &str, count| format!("{name}(a);\n").repeat(count);
    let new = lines("load", 4000) + "load(!a);\n" + &lines("load", 1999);
    let case = edit("a.js", &lines("fetch", 6000), &new);
    assert_eq!(case.to_read(), ["-fetch(a);", "+load(«!»a);"]);
}

#[test]
fn an_invalid_byte_is_not_taken_for_the_letters_that_spell_it() {
    let text = |bytes: &[u8]| Text::decode(bytes, Decoding::default()).unwrap();
    let file = changed("a.py", text(b"# \xff\nx = '\xe9'\n"), text(b"# \xff\nx = '<E9>'\n"));
    Case::of(vec![file]).assert_none_folded();
}

#[test]
fn a_new_encoding_or_line_ending_is_more_than_lines() {
    let (old, new) = (copies(3, "fetch(#)"), copies(3, "load(#)"));
    let has_more =
        |new: &str| changed("a.py", Text::of_str(&old), Text::of_str(new)).has_more_than_lines();
    assert!(!has_more(&new));
    assert!(has_more(&new.replace('\n', "\r\n")));
    let marked = Text::decode(format!("\u{feff}{new}").as_bytes(), Decoding::default()).unwrap();
    assert!(changed("a.py", Text::of_str(&old), marked).has_more_than_lines());
}

#[test]
fn a_sign_that_cannot_be_seen_is_never_layout_or_a_repeat() {
    for unseen in ["\u{a0}", "\u{202e}", "\u{2028}", "\r"] {
        thrice("a.js", "f#(a, b);", &format!("f#(a,{unseen}b);")).assert_none_folded();
        thrice("a.js", "// a# b", &format!("// a# {unseen}c")).assert_none_folded();
    }
}

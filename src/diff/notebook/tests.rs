use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Notebook, earlier_cells};
use crate::{diff::Text, model::CellPlace};

fn code(source: &str) -> Value {
    let lines = Vec::from_iter(source.split_inclusive('\n'));
    json!({ "cell_type": "code", "metadata": {}, "outputs": [], "source": lines })
}

fn read(json: &str) -> Notebook {
    Notebook::read(&Text::of_str(json)).unwrap()
}

fn notebook(cells: &[Value]) -> Notebook {
    read(&format!("{:#}", json!({ "cells": cells })))
}

fn of_sources(sources: &[&str]) -> Notebook {
    notebook(&Vec::from_iter(sources.iter().map(|source| code(source))))
}

#[test]
fn cells_are_paired_through_edits_insertions_and_moves() {
    let old = of_sources(&["import a", "x = load(path)\nshow(x)", "one()", "two()", "gone"]);
    let new = of_sources(&["two()", "import a", "fresh", "x = load(path, 2)\nshow(x)", "one()"]);
    assert_eq!(earlier_cells(&old, &new), [Some(3), Some(0), None, Some(1), Some(2)]);
}

#[test]
fn ids_that_only_number_the_cells_do_not_mislead() {
    let numbered = |sources: &[&str]| {
        let mut cells = Vec::from_iter(sources.iter().map(|source| code(source)));
        for (index, cell) in cells.iter_mut().enumerate() {
            cell["id"] = format!("cell-{index}").into();
        }
        notebook(&cells)
    };
    let new = numbered(&["fresh", "x = load(path, 2)"]);
    assert_eq!(earlier_cells(&numbered(&["x = load(path)"]), &new), [None, Some(0)]);
    assert_eq!(earlier_cells(&numbered(&["a", "b"]), &numbered(&["c", "d"])), [Some(0), Some(1)]);
}

#[test]
fn a_cell_that_only_ran_again_is_the_same_and_any_other_difference_counts() {
    let mut cell = code("x");
    cell["outputs"] = json!([{ "output_type": "execute_result", "execution_count": 1,
        "data": { "text/plain": ["a\n", "b"], "text/html": "<b>a</b>" } }]);
    let with = |pointer: &str, value: Value| {
        let mut other = cell.clone();
        *other.pointer_mut(pointer).unwrap() = value;
        let both = notebook(&[cell.clone(), other]);
        both.cells[0].is_same_as(&both.cells[1])
    };
    assert!(with("/outputs/0/execution_count", json!(9)));
    assert!(with("/metadata", json!({ "execution": { "iopub.status.busy": "now" } })));
    assert!(with("/outputs/0/data", json!({ "text/html": ["<b>a</b>"], "text/plain": "a\nb" })));
    assert!(!with("/metadata", json!({ "tags": ["skip"] })));
    assert!(!with("/outputs/0/data/text~1html", json!("<b>z</b>")));
    assert!(!with("/outputs/0/data/text~1plain", json!("unseen\ra\nb")));
    assert!(!with("/cell_type", json!("raw")));
}

#[test]
fn what_is_no_notebook_is_not_read_as_an_empty_one() {
    for json in [
        "",
        "[]",
        r#"{"worksheets": [], "nbformat": 3}"#,
        r#"{"cells": [{"source": "x"}]}"#,
        r#"{"cells": [{"cell_type": "code", "source": [1]}]}"#,
        r#"{"cells": []} <<<<<<< HEAD"#,
    ] {
        assert!(Notebook::read(&Text::of_str(json)).is_none(), "{json}");
    }
}

#[test]
fn a_place_that_the_notebook_lacks_has_no_lines() {
    let notebook = of_sources(&["a\nb", "c"]);
    let cell = CellPlace::of_cell(0);
    for place in [
        CellPlace { number: 0, ..cell },
        CellPlace::of_cell(2),
        cell.with_lines(0, 1),
        cell.with_lines(2, 1),
        cell.with_lines(2, 3),
        cell.with_output(0),
        CellPlace { output: Some(0), ..cell },
    ] {
        assert_eq!(notebook.confirm(place, (1, 99)), None, "{place:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_line_is_found_and_followed_however_the_notebook_is_saved(
        lengths in prop::collection::vec(1..5u32, 1..5),
        is_one_string: bool,
        is_one_line: bool,
    ) {
        let save = |sources: Vec<String>| {
            let cell = |source: &String| {
                let mut cell = code(source);
                if is_one_string {
                    cell["source"] = source.as_str().into();
                }
                cell
            };
            let json = json!({ "cells": Vec::from_iter(sources.iter().map(cell)) });
            Text::of_str(&if is_one_line { format!("{json}") } else { format!("{json:#}") })
        };
        let line_of = |cell: usize, line: u32| format!("c{cell}l{line} = \"ä\\\"");
        let source = |(cell, length): (usize, &u32)| {
            Vec::from_iter((1..=*length).map(|line| line_of(cell, line))).join("\n")
        };
        let sources = Vec::from_iter(lengths.iter().enumerate().map(source));
        let edited = sources.iter().map(|source| format!("#\n{source}\n#"));
        let later = save(["fresh".to_owned()].into_iter().chain(edited).collect());
        let later = Notebook::read(&later).unwrap();
        let text = save(sources);
        let notebook = Notebook::read(&text).unwrap();

        for (index, length) in lengths.iter().enumerate() {
            for line in 1..=*length {
                let place = CellPlace::of_cell(index).with_lines(line, line);
                let at = notebook.confirm(place, notebook.file_lines(place).unwrap()).unwrap();
                prop_assert_eq!(notebook.quote(&text, at), Some(line_of(index, line)));
                let now = notebook.follow(place, &later).unwrap();
                let expected = CellPlace::of_cell(index + 1).with_lines(line + 1, line + 1);
                prop_assert_eq!((now.cell, now.outdated), (Some(expected), false));
            }
        }
    }
}

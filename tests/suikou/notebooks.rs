//! Notebooks: what a page shows of one, and what the agent is told of a comment on one.

use crate::support::*;

const PATH: &str = "n.ipynb";

pub fn code(source: &str, outputs: &[Value]) -> Value {
    json!({ "cell_type": "code", "metadata": {}, "outputs": outputs, "source": source })
}

fn printed(text: &str) -> Value {
    json!({ "output_type": "stream", "name": "stdout", "text": text })
}

fn shown(data: Value) -> Value {
    json!({ "output_type": "display_data", "metadata": {}, "data": data })
}

/// A notebook as Jupyter saves it, with each line of a cell on a line of the file.
pub fn notebook(cells: &[Value]) -> String {
    let mut cells = cells.to_vec();
    for cell in &mut cells {
        cell["source"] = text(&cell["source"]).split_inclusive('\n').collect();
    }
    format!("{:#}\n", json!({ "cells": cells, "metadata": {}, "nbformat": 4 }))
}

fn change(before: &str, after: &str) -> Review {
    let ana = User::on_topic();
    ana.write(PATH, before).commit("Add a notebook");
    ana.git(&["branch", "-f", "main"]);
    ana.write(PATH, after);
    ana.worktree(&[])
}

fn rendered(review: &Review) -> String {
    review.part(&format!("file?path={PATH}&since=start"))
}

/// Comments on the line of the file that has `words`, as the editor would.
fn comment_on(review: &Review, words: &str) -> String {
    let line = review.user.read(PATH).lines().position(|line| line.contains(words)).unwrap() as u32;
    review.comment(PATH, (line + 1, line + 1), "Why?", "now")
}

#[test]
fn the_agent_is_told_the_cell_and_the_line_in_the_cells_own_text() {
    let mut cell = code("x = 1\nname = \"größe\"", &[]);
    cell["id"] = "load".into();
    let review = change(&notebook(&[]), &notebook(&[code("import os", &[]), cell.clone()]));
    let id = comment_on(&review, "name =");
    let event = review.user.event(&[]);
    assert_eq!(event["cell"], json!({ "number": 2, "id": "load", "startLine": 2, "endLine": 2 }));
    assert_eq!(event["quote"], "name = \"größe\"");

    // A line after it changes its JSON, and a cell before it changes its number.
    cell["source"] = "x = 1\ny = 2\nname = \"größe\"\nmore()".into();
    let later = notebook(&[code("first()", &[]), code("import os", &[]), cell]);
    review.user.write(PATH, &later);
    review.submit("request_changes");
    let thread = &review.poll(&["--brief"])["artifacts"][0]["comments"][0];
    assert_eq!((&thread["id"], &thread["outdated"]), (&json!(id), &json!(false)));
    assert_eq!(thread["anchor"]["cell"], json!({ "number": 3, "start_line": 3, "end_line": 3 }));
    assert_eq!(thread["cell_id"], "load");
    let line = thread["anchor"]["start_line"].as_u64().unwrap() as usize;
    assert!(later.lines().nth(line - 1).unwrap().contains("name ="));
    for format in ["markdown", "quickfix"] {
        let export = review.user.run(&["review", "export", &review.id, "--format", format]);
        export.succeeded().prints("cell 3, line 3");
    }
    review.assert_records_valid();
}

#[test]
fn a_line_is_followed_into_another_cell_and_one_whose_cell_is_gone_names_none() {
    let cells = [code("load()\nclean()\nkept = 1\nshow()", &[]), code("gone = 1", &[])];
    let review = change(&notebook(&[]), &notebook(&cells));
    let (kept, gone) = (comment_on(&review, "kept"), comment_on(&review, "gone"));
    let text = json!({ "cell_type": "markdown", "source": "Text" });
    let split = [code("load()\nclean()\nmore()", &[]), code("kept = 1\nshow()", &[]), text];
    review.user.write(PATH, notebook(&split[..2]));
    let kept = review.thread(&kept);
    assert_eq!((&kept["outdated"], &kept["anchor"]["cell"]["number"]), (&json!(false), &json!(2)));

    review.user.write(PATH, notebook(&[cells[0].clone(), split[2].clone()]));
    let gone = review.thread(&gone);
    assert_eq!((&gone["outdated"], &gone["anchor"]["cell"]), (&json!(true), &Value::Null));
    assert_eq!(gone["anchor"]["quote"], "gone = 1");
}

#[test]
fn a_comment_on_a_plot_names_it_and_later_shows_the_edit_to_its_cell() {
    let drawing = |source: &str, data: &str| {
        let plot = shown(json!({ "image/png": data.repeat(8000), "text/plain": "<Figure>" }));
        notebook(&[code(source, &[printed("Done"), plot])])
    };
    let review = change(&notebook(&[]), &drawing("draw(x)", "AAAA"));
    let id = comment_on(&review, "AAAA");
    review.submit("request_changes");
    review.user.write(PATH, drawing("draw(x, y)", "BBBB"));
    let thread = review.thread(&id);
    assert_eq!(thread["anchor"]["cell"], json!({ "number": 1, "output": 2 }));
    assert_eq!(thread["anchor"]["quote"], "[image/png] <Figure>");
    assert_eq!(thread["outdated"], true);
    review.update();
    let section = rendered(&review);
    assert!(section.contains("What changed here") && !section.contains("AAAA"), "{section}");
}

#[test]
fn a_suggestion_on_a_cell_is_written_as_jupyter_would_save_it() {
    let with = |first: &str, second: &str| notebook(&[code(first, &[]), code(second, &[])]);
    let review = change(&with("a = 0", "c = 0"), &with("a = 1\nb = 2", "c = 3\nd = 4"));
    let saved = review.user.read(PATH);
    let line = |words| saved.lines().position(|line| line.contains(words)).unwrap() as u32 + 1;
    review.suggest(PATH, (line("b = 2"), line("b = 2")), "b = \"é\"\nprint(b)\n");
    review.suggest(PATH, (line("d = 4"), line("d = 4")), "");
    review.approve_with_edits();
    review.ok("apply", &[]);
    assert_eq!(review.user.read(PATH), with("a = 1\nb = \"é\"\nprint(b)", "c = 3"));
    review.user.commit("Make the edits");
    assert!(review.is_approved());
}

#[test]
fn a_comment_that_was_stored_without_a_cell_gets_one() {
    let review = change(&notebook(&[]), &notebook(&[code("x = 1\ny = 2", &[])]));
    let id = comment_on(&review, "y = 2");
    let path = review.stored("comments").remove(0);
    let record = review.record(&path).to_string();
    let old = record.replace(r#","cell":{"number":1,"start_line":2,"end_line":2}"#, "");
    assert_ne!(old, record);
    review.tamper(&path, Some(&old));
    assert_eq!(review.thread(&id)["anchor"]["cell"]["start_line"], 2);
}

#[test]
fn every_change_to_a_cell_unfolds_it_and_running_it_again_does_not() {
    let table = |html: &str| shown(json!({ "text/plain": "a b", "text/html": html }));
    let cells =
        [code("first()", &[table("<b>1</b>")]), code("second()", &[]), code("third()", &[])];
    let review = change(&notebook(&cells), "{}");
    let section_with = |edit: &dyn Fn(&mut Vec<Value>)| {
        let mut cells = cells.to_vec();
        edit(&mut cells);
        review.user.write(PATH, notebook(&cells));
        review.update();
        rendered(&review)
    };
    let rerun = section_with(&|cells| cells[0]["execution_count"] = 7.into());
    assert!(rerun.contains("Show 3 unchanged cells") && rerun.contains("Source has it"), "{rerun}");
    let other_html = section_with(&|cells| cells[0]["outputs"][0] = table("<b>2</b>"));
    assert!(other_html.contains("<details open>") && other_html.contains("As text/html"));
    let tagged = section_with(&|cells| cells[1]["metadata"] = json!({ "tags": ["skip-me"] }));
    assert!(tagged.contains("skip-me") && !tagged.contains("third"), "{tagged}");
    assert!(section_with(&|cells| cells.rotate_right(1)).contains("Moved from cell 3"));
    assert!(section_with(&|cells| drop(cells.remove(1))).contains("Cell 2</strong> · Removed"));

    std::fs::remove_file(review.user.dir.join(PATH)).unwrap();
    review.update();
    assert_eq!(rendered(&review).matches("</strong> · Removed").count(), 3);
}

#[test]
fn a_change_far_down_a_long_output_is_shown() {
    let long = |last: &str| notebook(&[code("train()", &[printed(&(lines(5000) + last))])]);
    let section = rendered(&change(&long("loss 0.25"), &long("loss 0.75")));
    assert!(
        section.contains("<mark>25</mark>") && section.contains("<mark>75</mark>"),
        "{section}"
    );
    assert!(section.contains("4997 unchanged lines"));
}

#[test]
fn a_notebook_with_a_mark_and_crlf_reads_the_same_and_a_damaged_one_is_source() {
    let clean = notebook(&[code("x = 1\ny = 2", &[])]);
    let review = change(&notebook(&[]), &format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    let anchor = &review.thread(&comment_on(&review, "y = 2"))["anchor"];
    assert_eq!((&anchor["quote"], &anchor["cell"]["start_line"]), (&json!("y = 2"), &json!(2)));

    review.user.write(PATH, &clean[..clean.len() - 9]);
    review.update();
    assert!(rendered(&review).contains("is not a notebook"));
}

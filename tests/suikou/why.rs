//! Tracing a line back to its review.

use crate::support::*;

/// An approved review of two commits, with an answered thread on line 10 and one on line 20.
fn reviewed() -> (Review, User) {
    let ana = User::new();
    let origin = ana.add_origin();
    let ana = ana.with_topic();
    let review = ana.create_diff(&["--name", "Ten"]);
    ana.ok(&["push", &review.id]);
    let thread = review.comment("a.txt", (10, 10), "Use digits", "draft");
    review.comment("a.txt", (20, 20), "Elsewhere", "draft");
    review.submit_as("bo", "request_changes");
    ana.edit("a.txt", "ten\n", "number 10\n").write("c.txt", "sea\n").commit("Use digits");
    review.reply(&thread, "Done \x1b[31mnow");
    review.update();
    review.submit_as("bo", "approve");
    ana.ok(&["sync"]);
    (review, origin)
}

#[test]
fn a_line_is_traced_however_it_landed_in_any_clone() {
    for (landing, commits) in [
        ("git merge -q --squash topic && git commit -qm Squashed", 1),
        ("git rebase -q main topic && git checkout -q main && git merge -q topic", 2),
        ("git merge -q --no-ff topic", 3),
    ] {
        let (review, origin) = reviewed();
        let ana = &review.user;
        ana.git(&["checkout", "-q", "main"]);
        let before = ana.edit("a.txt", "line 1\n", "zero\nline 1\n").commit("Upstream");
        ana.shell(&format!("{landing} && git branch -qD topic && mkdir d && git mv a.txt d/ä.txt"))
            .succeeded();
        ana.commit("Move");
        ana.git(&["push", "-q", "origin", "main"]);
        let cy = origin.clone_as("cy", &[]);
        assert_eq!(cy.ok(&["why", "d/ä.txt:11", "--json"])["review_id"], Value::Null);
        cy.ok(&["pull"]);

        let why = cy.at("d").ok(&["why", "ä.txt:11", "--json"]);
        assert_eq!(
            (&why["review_id"], &why["approved"]),
            (&json!(review.id), &json!(true)),
            "{landing}"
        );
        assert_eq!(column(&why["approvers"], "name"), json!(["bo"]));
        assert_eq!(column(&why["threads"], "body"), json!(["Use digits"]));
        assert_eq!(column(&why["threads"][0]["replies"], "author"), json!(["agent"]));
        assert_eq!(why["other_threads"], 1);
        for line in ["d/ä.txt:1", "d/ä.txt:21"] {
            assert_eq!(cy.ok(&["why", line, "--json"])["review_id"], Value::Null);
        }
        let printed =
            cy.run(&["why", "d/ä.txt:11"]).succeeded().prints("Approved by bo").prints("Done");
        assert!(!printed.stdout.contains('\x1b'));

        let log = cy.git(&["log", "--notes=suikou", "--format=%N", &format!("{before}..HEAD")]);
        assert_eq!(log.matches("Approved by bo").count(), commits, "{landing}");
    }
}

#[test]
fn a_line_is_traced_to_its_own_part_of_a_squashed_stack() {
    let (lower, origin) = reviewed();
    let ana = &lower.user;
    ana.git(&["checkout", "-qb", "upper", "--track", "topic"]);
    ana.edit("a.txt", "line 25\n", "upper\n").commit("Upper");
    let upper = ana.create_diff(&[]);
    upper.submit("approve");
    ana.ok(&["push", &upper.id]);
    let land = "git checkout -q main && git checkout topic -- . && git commit -qm Lower
                git checkout upper -- . && git commit -qm Squashed && git push -q origin main";
    ana.shell(land).succeeded();

    let cy = origin.clone_as("cy", &[]);
    cy.ok(&["pull"]);
    assert_eq!(cy.ok(&["why", "a.txt:10", "--json"])["review_id"], lower.id);
    assert_eq!(cy.ok(&["why", "a.txt:25", "--json"])["review_id"], upper.id);
}

#[test]
fn a_place_that_cannot_be_traced_says_why() {
    let ana = User::new();
    ana.fails(&["why", "a.txt", "--json"], "invalid_range").says("src/main.rs:12");
    ana.fails(&["why", "a.txt:0", "--json"], "invalid_range");
    ana.fails(&["why", "a.txt:31", "--json"], "invalid_range").says("30 lines");
    ana.fails(&["why", "none.txt:1", "--json"], "file_not_found");
    ana.write("new.txt", "n\n").fails(&["why", "new.txt:1", "--json"], "file_not_found");
    ana.edit("a.txt", "line 1\n", "one\n")
        .run(&["why", "a.txt:1"])
        .succeeded()
        .prints("in no commit yet");
}

#[test]
fn a_list_of_commits_to_ignore_counts_if_it_is_there_and_does_no_harm_if_not() {
    let ana = User::new();
    ana.git(&["config", "--global", "blame.ignoreRevsFile", ".git-blame-ignore-revs"]);
    ana.edit("a.txt", "line 3\n", "three\n").commit("Spell it");
    let reformat = ana.edit("a.txt", "three\n", "  three\n").commit("Reformat");
    ana.run(&["why", "a.txt:3"]).succeeded().prints("Reformat");
    ana.write(".git-blame-ignore-revs", reformat + "\n");
    ana.run(&["why", "a.txt:3"]).succeeded().prints("Spell it");
}

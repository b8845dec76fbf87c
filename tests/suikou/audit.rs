//! `suikou audit`: has everything on the default branch been approved?

use crate::{
    policy::{POLICY, under},
    support::*,
};

const MERGE: &str = "git merge -q --no-ff -m Merged @{-1}";
const SQUASH: &str = "git merge -q --squash @{-1} && git commit -qm Squashed";
const REBASE: &str = "git cherry-pick ..@{-1}";

/// Starts a branch with two commits, which add `<name>.txt` and `<name>.md`, and reviews it.
fn work(user: &User, name: &str) -> Review {
    user.git(&["checkout", "-qb", name, "main"]);
    user.write(format!("{name}.txt"), format!("{name}\n")).commit("One");
    user.write(format!("{name}.md"), format!("{name}\n")).commit("Two");
    user.create_diff(&[])
}

fn land(user: &User, how: &str) {
    user.shell(&format!("git checkout -q main && {how} && git branch -qD @{{-1}}")).succeeded();
}

/// The commits, oldest first, after checking that the exit status fits them.
fn audit(user: &User, range: &[&str]) -> Value {
    let ran = user.run(&[&["audit", "--json"], range].concat());
    let mut commits = ran.json()["commits"].as_array().unwrap().clone();
    if commits.iter().all(|commit| commit["state"] == "approved") {
        ran.succeeded();
    } else {
        ran.failed("not_approved");
    }
    commits.reverse();
    commits.into()
}

fn states(user: &User) -> Value {
    column(&audit(user, &[]), "state")
}

#[test]
fn merges_squashes_and_rebased_series_are_approved() {
    let ana = under("");
    ana.git(&["checkout", "-q", "main"]);
    let reviews = ["merged", "squashed", "rebased"].map(|name| work(&ana, name));
    for (review, (name, how)) in
        reviews.iter().zip([("merged", MERGE), ("squashed", SQUASH), ("rebased", REBASE)])
    {
        review.submit_as("bo", "approve");
        ana.git(&["checkout", "-q", name]);
        land(&ana, how);
    }
    let commits = audit(&ana, &[]);
    let ids = [0, 1, 2, 2].map(|index| &reviews[index].id);
    assert_eq!(column(&commits, "review_id"), json!(ids));
    assert_eq!(column(&commits, "subject"), json!(["Merged", "Squashed", "One", "Two"]));
    assert_eq!(column(&commits[3]["approvers"], "email"), json!(["bo@example.com"]));
    assert_eq!(commits[3]["id"], ana.git(&["rev-parse", "main"]));
    ana.run(&["audit"]).succeeded().prints("approved by bo").prints("All approved: 4 commits.");

    assert_eq!(
        column(&audit(&ana, &["main~1.."]), "state"),
        json!(["approved"]),
        "within a series"
    );
    assert_eq!(audit(&ana, &["main..main"]), json!([]));
    assert_eq!(audit(&ana, &["main"])[0]["state"], "unreviewed", "all of the history");
}

#[test]
fn a_rebased_series_with_a_fix_among_its_commits_is_approved_whole_and_nothing_before_it() {
    let ana = User::on_topic();
    ana.edit("a.txt", "ten", "10").commit("Use digits");
    ana.write("c.txt", "sea\n").commit("More");
    ana.create_diff(&[]).submit("approve");
    ana.upstream(|main| _ = main.write("b.txt", "wasp\n"));
    ana.upstream(|main| _ = main.write("d.txt", "dee\n"));
    ana.upstream(|main| _ = main.git(&["rm", "-q", "d.txt"]));
    land(&ana, REBASE);
    assert_eq!(states(&ana), json!([["unreviewed"; 3], ["approved"; 3]].concat()));
}

#[test]
fn each_way_of_landing_without_approval_has_its_state() {
    for how in [MERGE, SQUASH, REBASE] {
        let ana = User::new();
        let vetoed = work(&ana, "vetoed");
        vetoed.submit_as("bo", "request_changes");
        land(&ana, how);
        let unapproved = work(&ana, "unapproved");
        land(&ana, how);
        let edited = work(&ana, "edited");
        edited.submit_as("bo", "approve");
        ana.write("edited.md", "edited\nlater\n").git(&["commit", "-qa", "--amend", "--no-edit"]);
        land(&ana, how);
        ana.write("straight.txt", "straight\n").commit("Straight to main");

        let mut commits = audit(&ana, &[]).as_array().unwrap().clone();
        commits.dedup_by_key(|commit| commit["review_id"].clone());
        let commits = Value::from(commits);
        assert_eq!(
            column(&commits, "state"),
            json!(["vetoed", "unapproved", "edited", "unreviewed"]),
            "{how}"
        );
        assert_eq!(
            column(&commits, "review_id"),
            json!([vetoed.id, unapproved.id, edited.id, null])
        );
        assert_eq!(column(&commits, "files"), json!([[], [], ["edited.md"], []]), "{how}");
        assert_eq!(column(&commits[2]["approvers"], "name"), json!(["bo"]));
        let text = ana.run(&["audit"]).prints("then edited in edited.md").says("are not approved");
        assert_eq!(text.status, Some(1));
    }
}

#[test]
fn a_commit_after_the_approved_ones_is_edited_if_its_review_has_seen_it() {
    let ana = User::new();
    let review = work(&ana, "topic");
    review.submit("approve");
    ana.write("more.txt", "more\n").commit("More");
    review.update();
    land(&ana, "git merge -q @{-1}");
    let commits = audit(&ana, &[]);
    assert_eq!(column(&commits, "state"), json!(["approved", "approved", "edited"]));
    assert_eq!(
        (&commits[2]["files"], &review.export()["landed_as"]),
        (&json!(["more.txt"]), &json!("edited"))
    );
}

#[test]
fn other_work_in_the_files_of_an_approved_review_is_no_edit_of_it() {
    let ana = User::on_topic();
    ana.create_diff(&[]).submit("approve");
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "one\n"));
    assert_eq!(states(&ana), json!(["unreviewed"]));
}

#[test]
fn the_policy_is_the_one_from_before_the_landing() {
    let ana = User::new();
    work(&ana, "lenient").submit("approve");
    land(&ana, SQUASH);
    ana.git(&["checkout", "-qb", "rules"]);
    ana.write(POLICY, "approvals = 2").commit("Ask for two");
    ana.create_diff(&[]).submit("approve");
    land(&ana, SQUASH);
    work(&ana, "strict").submit("approve");
    land(&ana, SQUASH);
    assert_eq!(states(&ana), json!(["approved", "approved", "unapproved"]));
}

#[test]
#[ignore = "needs ssh-keygen; tests/run runs it"]
fn a_key_is_judged_at_the_date_of_the_commit() {
    let ana = User::new();
    let (email, key) = ("ana@example.com", ana.make_key("ed25519"));
    ana.write(POLICY, "signed = true");
    ana.write(".suikou/allowed_signers", format!("{email} valid-before=\"20200101\" {key}"))
        .commit("Sign");
    for (name, date) in [("before", "2019-06-01T00:00:00Z"), ("after", "2020-06-01T00:00:00Z")] {
        work(&ana, name).submit("approve");
        land(&ana, &format!("export GIT_COMMITTER_DATE={date} && {SQUASH}"));
    }
    assert_eq!(states(&ana), json!(["approved", "unapproved"]));
}

#[test]
fn a_later_verdict_counts() {
    let ana = User::new();
    let review = work(&ana, "topic");
    review.submit("approve");
    land(&ana, SQUASH);
    ana.write("straight.txt", "straight\n").commit("Straight to main");
    assert_eq!(states(&ana), json!(["approved", "unreviewed"]));

    ana.create_diff(&["--base", "main~1", "--head", "main~0"]).submit("approve");
    ana.create_diff(&["--base", "main~2", "--head", "main~1"]).submit_as("bo", "request_changes");
    assert_eq!(states(&ana), json!(["vetoed", "approved"]));
    assert_eq!(review.export()["landed_as"], "vetoed");
}

#[test]
fn a_merged_stack_names_each_of_its_reviews() {
    let ana = User::new();
    let bottom = work(&ana, "bottom");
    ana.git(&["checkout", "-qb", "top", "--track", "bottom"]);
    ana.write("top.txt", "top\n").commit("Top");
    let top = ana.create_diff(&[]);
    top.submit("approve");
    land(&ana, MERGE);
    assert_eq!(states(&ana), json!(["unapproved"]));
    bottom.submit("approve");
    assert_eq!(column(&audit(&ana, &[]), "review_ids"), json!([[bottom.id, top.id]]));
}

#[test]
fn an_approval_serves_a_second_landing_only_without_a_policy() {
    for (ana, again) in [(User::on_topic(), "approved"), (under(""), "unapproved")] {
        ana.create_diff(&[]).submit("approve");
        land(&ana, SQUASH);
        ana.shell("git revert --no-edit HEAD && git revert --no-edit HEAD && git commit -q --allow-empty -m Empty").succeeded();
        assert_eq!(states(&ana), json!(["approved", "unreviewed", again, "approved"]));
    }
}

#[test]
fn what_cannot_be_audited_is_refused_with_the_remedy() {
    let ana = User::on_topic();
    ana.fails(&["audit", "--json"], "not_approved").says("suikou pull");
    ana.fails(&["audit", "--json", "main...topic"], "invalid_range").says("v1.0..main");
    ana.fails(&["audit", "--json", "mian..topic"], "head_ref_not_found").says("Did you mean");
    let shallow = ana.add_origin().clone_as("ci", &["--depth=1"]);
    shallow.fails(&["audit", "--json"], "base_ref_not_found").says("--unshallow");
}

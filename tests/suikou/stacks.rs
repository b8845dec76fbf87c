//! Stacks and queues: at the gate, in a review, and behind the server's hook.

use crate::{gate::documented, policy::under, support::*};

/// Adds a branch of two commits on top of the present one, and reviews it.
fn stack_on(user: &User, name: &str) -> Review {
    let lower = user.git(&["branch", "--show-current"]);
    user.git(&["checkout", "-qb", name, "--track", &lower]);
    user.write(format!("{name}.txt"), "draft\n").commit("Begin");
    user.write(format!("{name}.txt"), format!("{name}\n")).commit(name);
    user.create_diff(&[])
}

/// The approved reviews of `topic`, `second` and `third`.
fn approved_stack(ana: &User) -> [Review; 3] {
    let reviews = [ana.create_diff(&[]), stack_on(ana, "second"), stack_on(ana, "third")];
    for review in &reviews {
        review.submit("approve");
    }
    reviews
}

fn ids(reviews: &[Review]) -> Value {
    reviews.iter().map(|review| json!(review.id)).collect()
}

#[test]
fn a_range_of_consecutive_approved_changes_passes() {
    let ana = User::on_topic();
    let reviews = approved_stack(&ana);
    for arguments in [&["gate"][..], &["gate", "HEAD"]] {
        let passed = ana.ok(arguments);
        assert_eq!(passed["review_ids"], ids(&reviews));
        assert_eq!(passed["review_id"], reviews[2].id);
        assert_eq!(column(&passed["approvers"], "name"), json!(["ana"]));
    }
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "one\n"));
    ana.git(&["rebase", "-q", "main"]);
    assert_eq!(ana.ok(&["gate", "HEAD"])["review_ids"], ids(&reviews));
}

#[test]
fn uncommitted_work_can_be_the_last_part() {
    let ana = User::on_topic();
    let lower = ana.create_diff(&[]);
    lower.submit("approve");
    ana.git(&["checkout", "-qb", "upper", "--track", "topic"]);
    let upper = ana.write("new.txt", "n\n").worktree(&[]);
    assert_eq!(upper.paths(), json!(["new.txt"]));
    ana.fails(&["gate"], "not_approved").says(&upper.id);
    upper.submit("approve");
    assert_eq!(ana.ok(&["gate"])["review_ids"], ids(&[lower, upper]));
}

#[test]
fn nothing_gets_in_before_between_or_after_the_parts() {
    for place in 0..3 {
        let ana = User::on_topic();
        approved_stack(&ana);
        let mut steps = ["git cherry-pick topic", "git cherry-pick topic..second"].to_vec();
        steps.insert(place, "echo x > x && git add x && git commit -qm Unseen");
        ana.shell(&format!("git checkout -qb queue main && {}", steps.join(" && "))).succeeded();
        ana.fails(&["gate", "HEAD"], "not_approved");
    }
}

#[test]
fn a_veto_on_the_whole_on_a_part_or_on_a_run_of_parts_blocks() {
    for (base, head) in
        [("main", "third"), ("topic", "second"), ("main", "second"), ("topic", "third")]
    {
        let ana = User::on_topic();
        approved_stack(&ana);
        let vetoed = ana.create_diff(&["--base", base, "--head", head]);
        ana.ok(&["gate", "HEAD"]);
        vetoed.submit_as("bo", "request_changes");
        ana.fails(&["gate", "HEAD"], "not_approved").says("bo requested changes");
        ana.fails(&["review", "delete", &vetoed.id], "vetoed");
    }
}

#[test]
fn a_merged_stack_passes_unless_the_merge_brings_more() {
    let ana = User::on_topic();
    let reviews = approved_stack(&ana);
    ana.upstream(|main| _ = main.edit("a.txt", "line 1\n", "one\n"));
    ana.shell("git checkout -q main && git merge -q --no-ff third").succeeded();
    assert_eq!(ana.ok(&["gate", "HEAD", "--base", "HEAD~1"])["review_ids"], ids(&reviews));
    ana.write("b.txt", "evil\n").git(&["commit", "-qa", "--amend", "--no-edit"]);
    ana.fails(&["gate", "HEAD", "--base", "HEAD~1"], "not_approved");
}

#[test]
fn one_approval_is_not_spent_twice_within_a_range() {
    let ana = under("");
    ana.create_diff(&[]).submit("approve");
    ana.shell("git checkout -qb undo && git revert --no-commit HEAD").succeeded();
    ana.write("instead.txt", "i\n").commit("Do it another way");
    ana.create_diff(&["--base", "topic"]).submit("approve");
    ana.git(&["cherry-pick", "topic"]);
    ana.fails(&["gate", "HEAD"], "not_approved").says("landed once already");
}

#[test]
fn a_review_shows_its_chain_and_says_when_it_needs_restacking() {
    let ana = User::on_topic();
    let [first, second, third] = approved_stack(&ana);
    let shown = third.ok("show", &[]);
    assert_eq!(column(&shown["stack"], "review_id"), json!([first.id, second.id]));
    assert_eq!(shown["needs_restack"], false);
    assert_eq!(first.ok("show", &[])["stack"], json!([]));
    assert!(third.page("").contains(&format!("href=\"../reviews/{}\"", first.id)));

    ana.git(&["checkout", "-q", "second"]);
    ana.write("more.txt", "m\n").commit("More");
    assert_eq!(third.ok("show", &[])["needs_restack"], true);
    assert!(third.page("").contains("Needs restacking"));
    ana.git(&["rebase", "-q", "second", "third"]);
    assert_eq!(third.ok("show", &[])["needs_restack"], false);
}

#[test]
fn a_tracked_branch_is_the_base_only_if_it_has_a_review() {
    let ana = User::on_topic();
    assert_eq!(stack_on(&ana, "second").paths(), json!(["a.txt", "second.txt"]));
    ana.add_origin();
    ana.git(&["push", "-qu", "origin", "second"]);
    assert_eq!(ana.create_diff(&[]).paths(), json!(["a.txt", "second.txt"]), "it tracks itself");
    ana.git(&["checkout", "-qb", "third", "--track", "origin/second"]);
    ana.write("third.txt", "t\n").commit("Third");
    assert_eq!(ana.create_diff(&[]).paths(), json!(["third.txt"]));
}

#[test]
fn the_servers_hook_passes_the_first_push_and_a_stack_and_keeps_main() {
    let ana = under("approvals = 1");
    let origin = ana.stranger("origin");
    origin.git(&["init", "-q", "--bare", "-b", "main"]);
    origin.git(&["config", "receive.denyDeleteCurrent", "ignore"]);
    origin.script("hooks/pre-receive", &documented("hooks/pre-receive"));
    ana.script(".git/hooks/pre-push", &documented(".git/hooks/pre-push"));
    ana.git(&["remote", "add", "origin", &origin.url()]);
    ana.git(&["push", "-q", "origin", "main"]);

    let push = |refspec| ana.try_git(&["push", "--no-verify", "origin", refspec]);
    approved_stack(&ana);
    assert_eq!(push("third:main").status, Some(1), "the reviews have to come first");
    ana.ok(&["push", "--all"]);
    ana.git(&["push", "-q", "origin", "third:main"]);
    assert_eq!(push(":main").says("cannot be deleted").status, Some(1));
    assert_eq!(push("+topic:main").says("cannot be rewritten").status, Some(1));
}

#[test]
fn the_servers_hook_lets_only_a_purge_take_records_away() {
    let ana = User::on_topic();
    let origin = ana.add_origin();
    origin.script("hooks/pre-receive", &documented("hooks/pre-receive"));
    let review = ana.configure(crate::sync::MANUAL).create_diff(&[]);
    review.submit("request_changes");
    ana.ok(&["push", &review.id]);
    let (name, sound) = (review.reference(), review.tip());
    let veto = review.stored("submissions").remove(0);
    let snapshot = format!("snapshots/{}/new/extra", text(&review.state()["snapshot"]));
    let push = |refspec: String| ana.try_git(&["push", "origin", &refspec]);

    for (path, content) in
        [(&*veto, None), (&*veto, Some("{}")), (&*snapshot, Some("x")), ("purged.json", Some("{}"))]
    {
        review.tamper(path, content);
        assert_eq!(push(format!("+{name}")).says(&name).status, Some(1), "{path}");
        ana.git(&["update-ref", &name, &sound]);
    }
    assert_eq!(push(format!("+{sound}~1:{name}")).status, Some(1));
    assert_eq!(push(format!(":{name}")).status, Some(1));

    review.ok("delete", &["--purge"]);
    assert_eq!(origin.git(&["ls-tree", "--name-only", &name]), "purged.json");
    assert_eq!(push(format!("+{sound}:{name}")).status, Some(1));
}

#[test]
fn a_refusal_says_which_part_is_blocked() {
    let ana = User::on_topic();
    let [_, second, _] = approved_stack(&ana);
    second.submit_as("bo", "request_changes");
    let end = ana.git(&["rev-parse", "--short=8", "second"]);
    ana.fails(&["gate", "HEAD"], "not_approved")
        .says(&format!("part that ends at {end}: bo requested"));
}

//! How the cost of judging grows: with the rounds of a review, and with the commits of a branch.

use crate::{measure::*, scene::*, support::*};

/// A reply under a signed policy. Each round edits 20 files, and every third is approved.
pub fn rounds() {
    let [fifth, fiftieth] = [5, 50].map(|rounds| {
        let user = corpus("tokio");
        let signer =
            format!("{} {}\n", user.git(&["config", "user.email"]), user.make_key("ed25519"));
        user.write(".suikou/policy.toml", "signed = true").write(".suikou/allowed_signers", signer);
        user.commit("Add a policy");
        user.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
        user.git(&["checkout", "-qb", "topic"]);
        let files = touch(&user, 20, 0);
        user.commit("Edit twenty files");
        let review = user.create_diff(&[]);
        let thread = review.comment(&files[0], (1, 2), "This needs a test.", "draft");
        for round in 1..=rounds {
            touch(&user, 20, round);
            user.commit("Fix");
            review.update();
            review.submit(if round % 3 == 0 { "approve" } else { "request_changes" });
        }
        review.poll(&[]);
        (review.tip(), review, thread)
    });
    let reply = |(tip, review, thread): &(String, Review, String)| {
        review.user.git(&["update-ref", &review.reference(), tip]);
        time(review.user.suikou(&["comment", "reply", thread, "--body", "Added one."]))
    };
    let work = "`comment reply` in round 50";
    compare(work, &mut |_| reply(&fiftieth), "Round 5", &mut |_| reply(&fifth), 2.0);
}

/// A branch whose commits each edit one file, and which was edited after its approval.
pub fn long_branch() {
    let [short, long] = [20, 200].map(|commits| {
        let user = corpus("tokio");
        user.git(&["checkout", "-qb", "topic"]);
        let sources = user.git(&["ls-files", "src/*.rs"]);
        for path in sources.lines().take(commits) {
            user.write(path, user.read(path) + "// Edit\n").commit("Edit one file");
        }
        user.create_diff(&[]).submit("approve");
        touch(&user, 1, 0);
        user.commit("Edit after the approval");
        user
    });
    let refuse = |user: &User| time_failure(user.suikou(&["gate", "HEAD"]));
    let work = "`gate` that refuses 200 commits";
    compare(work, &mut |_| refuse(&long), "20", &mut |_| refuse(&short), 12.0);
}

//! The recipes for CI, each on an imitation of its host's checkout.

use crate::{gate::documented, policy::under, support::*};

const GITHUB: &str = ".github/workflows/gate.yml";
const GITLAB: &str = ".gitlab-ci.yml";

/// A remote whose `main` has a long past, and has moved on since `topic` left it.
struct Host {
    ana: User,
    origin: User,
    jobs: std::cell::Cell<usize>,
}

impl Host {
    fn new(ana: User) -> Self {
        let commits =
            |count| format!("for n in $(seq {count}); do git commit -q --allow-empty -m $n; done");
        ana.shell(&format!("git checkout -q main && {} && git rebase -q main topic", commits(120)))
            .succeeded();
        ana.upstream(|ana| drop(ana.write("upstream.txt", "u\n").shell(&commits(25)).succeeded()));
        let origin = ana.add_origin();
        ana.git(&["push", "-q", "origin", "main", "topic"]);
        Self { ana, origin, jobs: 0.into() }
    }

    fn share(&self) -> Review {
        let review = self.ana.create_diff(&[]);
        self.ana.ok(&["push", &review.id]);
        review
    }

    /// Makes the host's own merge of `branch` into `base`, under the ref `name`.
    fn merge(&self, name: &str, base: &str, branch: &str) {
        let tree = self.origin.git(&["merge-tree", "--write-tree", base, branch]);
        let merge =
            self.origin.git(&["commit-tree", &tree, "-p", base, "-p", branch, "-m", "Merge"]);
        self.origin.git(&["update-ref", name, &merge]);
    }

    /// Both hosts make an empty repository, and fetch one commit into it by its id.
    fn checkout(&self, name: &str, depth: u32, local_name: &str) -> User {
        let folder = format!("job{}", self.jobs.replace(self.jobs.get() + 1));
        let job = self.ana.stranger(&folder);
        let (url, commit) = (self.origin.url(), self.origin.git(&["rev-parse", name]));
        job.shell(&format!(
            "git init -q && git remote add origin '{url}'
             git fetch -q --no-tags --prune --depth={depth} origin +{commit}:{local_name}
             git checkout -qf {commit}"
        ))
        .succeeded();
        job
    }

    /// Runs GitHub's recipe with one value of the event's. Returns whether it passed, and the summary.
    fn github(&self, name: &str, local_name: &str, (key, value): (&str, &str)) -> (bool, String) {
        let recipe = documented(GITHUB);
        let choices = recipe.split("BASE: ${{").nth(1).unwrap().split("}}").next().unwrap();
        assert!(choices.split("||").any(|choice| choice.trim() == key), "{key}");
        let job = self.checkout(name, 1, local_name);
        if let Some(branch) = local_name.strip_prefix("refs/remotes/origin/") {
            job.git(&["checkout", "-qB", branch, local_name]);
        }
        let ran =
            job.shell(&format!("BASE={value} GITHUB_STEP_SUMMARY=summary\n{}", gate_line(GITHUB)));
        job.assert_sound();
        (ran.status == Some(0), job.read("summary"))
    }

    fn gitlab(&self, name: &str, variables: &str) -> Ran {
        let job = self.checkout(name, 20, "refs/pipelines/1");
        let recipe = documented(GITLAB);
        let steps = recipe.split("  script:\n").nth(1).unwrap().replace("    - ", "");
        let project = format!("CI_PROJECT_PATH=origin CI_REPOSITORY_URL={}.git", self.origin.url());
        job.shell(&format!("ln -sfn origin ../origin.git\n{project}\n{variables}\n{steps}"))
    }

    /// Adds a second branch from `main`, with a shared review.
    fn second_change(&self) -> Review {
        self.ana.git(&["checkout", "-qb", "second", "main"]);
        self.ana.write("second.txt", "2\n").commit("Second");
        self.ana.git(&["push", "-q", "origin", "second"]);
        self.share()
    }
}

fn gate_line(recipe: &str) -> String {
    let text = documented(recipe);
    text[text.find("suikou gate").unwrap()..].lines().next().unwrap().to_owned()
}

#[test]
fn a_pull_request_on_github_passes_when_it_is_run_again_after_the_approval() {
    let host = Host::new(User::on_topic());
    let review = host.share();
    host.merge("refs/pull/1/merge", "main", "topic");
    let run = || {
        host.github("refs/pull/1/merge", "refs/remotes/pull/1/merge", ("github.base_ref", "main"))
    };
    let (passed, summary) = run();
    assert!(!passed && summary.starts_with("## suikou: not approved\n\n- "), "{summary}");

    review.submit("approve");
    let (passed, summary) = run();
    let expected = format!("(review `{}`), approved by ana (`ana@example.com`)\n", review.id);
    assert!(passed && summary.ends_with(&expected), "{summary}");
}

#[test]
fn a_merge_queue_and_a_push_on_github_need_every_change_approved() {
    let host = Host::new(User::on_topic());
    host.share().submit("approve");
    let second = host.second_change();
    let queue = "refs/heads/gh-readonly-queue/main/pr-2";
    host.merge(queue, "main", "topic");
    host.merge(queue, queue, "second");
    let event = ("github.event.merge_group.base_ref", "refs/heads/main");
    let run = || host.github(queue, "refs/remotes/origin/gh-readonly-queue/main/pr-2", event);
    assert!(!run().0);
    second.submit("approve");
    assert_eq!(run().1.matches("approved by ana").count(), 2);

    let before = host.origin.git(&["rev-parse", "main"]);
    host.origin.git(&["update-ref", "refs/heads/main", queue]);
    let push =
        |before| host.github("main", "refs/remotes/origin/main", ("github.event.before", before));
    assert!(push(&before).0);
    let earlier = host.origin.git(&["rev-parse", &format!("{before}~1")]);
    assert!(!push(&earlier).0);
    let zeros = "0".repeat(40);
    assert!(push(&zeros).1.contains("first push"));
}

#[test]
fn a_merge_request_a_train_and_a_push_on_gitlab() {
    let host = Host::new(User::on_topic());
    let review = host.share();
    let request =
        format!("CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_COMMIT_BEFORE_SHA={}", "0".repeat(40));
    assert_eq!(host.gitlab("topic", &request).prints("not approved").status, Some(1));
    review.submit("approve");
    host.gitlab("topic", &request).succeeded();

    let second = host.second_change();
    let train = "refs/merge-requests/2/train";
    host.merge(train, "main", "topic");
    host.merge(train, train, "second");
    assert_eq!(host.gitlab(train, &request).status, Some(1));
    second.submit("approve");
    host.gitlab(train, &request).succeeded();

    let before = host.origin.git(&["rev-parse", "main"]);
    host.origin.git(&["update-ref", "refs/heads/main", train]);
    host.gitlab("main", &format!("CI_COMMIT_BEFORE_SHA={before}")).succeeded();
}

#[test]
fn a_merge_request_from_a_fork_is_judged_by_the_target_project_on_gitlab() {
    let host = Host::new(User::on_topic());
    let review = host.share();
    review.submit("approve");
    host.origin.git(&["clone", "-q", "--mirror", ".", "../fork.git"]);
    review.submit("request_changes");
    let fork = format!("CI_REPOSITORY_URL={}", host.origin.url().replace("/origin", "/fork.git"));
    let request = format!(
        "{fork} CI_PROJECT_PATH=fork CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main
         git remote set-url origin $CI_REPOSITORY_URL"
    );
    host.gitlab("topic", &request).succeeded();
    let ran = host.gitlab("topic", &format!("CI_MERGE_REQUEST_PROJECT_PATH=origin {request}"));
    assert_eq!(ran.prints("requested changes").status, Some(1));
}

#[test]
fn fetching_takes_only_enough_history_and_finds_the_default_branch() {
    let host = Host::new(User::on_topic());
    host.share().submit("approve");
    host.merge("refs/pull/1/merge", "main", "topic");
    let job = host.checkout("refs/pull/1/merge", 1, "refs/remotes/pull/1/merge");
    job.ok(&["gate", "--fetch"]);
    assert_eq!(job.git(&["rev-parse", "--is-shallow-repository"]), "true");
    for base in ["main", "origin/main", "refs/remotes/origin/main", "HEAD~1"] {
        job.ok(&["gate", "HEAD", "--fetch", "--base", base]);
    }
    job.fails(&["gate", "HEAD", "--fetch", "--base", "nope"], "base_ref_not_found");
    assert_eq!(job.git(&["for-each-ref", "refs/heads", "refs/tags"]), "");

    job.git(&["remote", "set-url", "origin", "../gone"]);
    let refusal = job.fails(&["gate", "HEAD", "--fetch"], "sync_failed").json();
    assert_eq!(column(&refusal["blockers"], "kind"), json!(["content_unknown"]));
}

#[test]
fn fetching_leaves_a_whole_clone_whole_and_takes_the_remotes_base() {
    let host = Host::new(User::on_topic());
    host.share().submit("approve");
    let bo = host.origin.clone_as("bo", &[]);
    bo.git(&["merge", "-q", "--no-edit", "origin/topic"]);
    bo.ok(&["gate", "HEAD", "--fetch", "--base", "main"]);
    assert_eq!(bo.git(&["rev-parse", "--is-shallow-repository"]), "false");
}

#[test]
fn a_shallow_clone_cannot_spend_an_approval_twice() {
    let host = Host::new(under(""));
    host.share().submit("approve");
    let again = "git checkout -q main && git merge -q --squash topic && git commit -qm Landed
                 git revert --no-edit HEAD && git checkout -qB topic && git revert --no-edit HEAD
                 git checkout -q main && for n in $(seq 60); do git commit -q --allow-empty -m $n; done
                 git rebase -q main topic && git push -qf origin main topic";
    host.ana.shell(again).succeeded();
    let job = host.checkout("topic", 2, "refs/pipelines/1");
    job.ok(&["pull"]);
    job.fails(&["gate", "HEAD", "--base", "HEAD~1"], "not_approved").says("--fetch");
    job.run(&["gate", "HEAD", "--fetch"]).failed("not_approved").says("landed once already");
}

#[test]
fn names_and_paths_stay_text_in_the_summary() {
    let ana = User::on_topic();
    ana.create_diff(&["--name", "<img src=x> [a](b) `c` *d*"]).submit("approve");
    let summary = || ana.run(&["gate", "--format", "markdown"]);
    summary().succeeded().prints(r"- \<img src=x\> \[a\](b) \`c\` \*d\* (review");
    ana.write("<b>_x_.txt", "new\n");
    let refused = summary().prints(r"differs in \<b\>\_x\_.txt").prints("- `<b>_x_.txt`\n");
    assert_eq!(refused.prints("run `suikou pull` first.").status, Some(1));
}

//! `--repo`: the jobs of every worktree of a repository.

use crate::gate::world_with;
use crate::support::{World, needs};

/// Makes the project a repository with the worktrees `~/fix` and `~/old`, beside the repository `~/other`.
pub fn add_worktrees(world: &World) {
    needs("git");
    let init = "git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a";
    let add = "git worktree add -q --detach";
    world
        .sh(&format!(
            "{init} && {add} ~/fix && {add} ~/old && mkdir ~/other && cd ~/other && {init}"
        ))
        .ok();
}

pub fn serve_in(world: &World, folder: &str, name: &str) -> String {
    world.sh(&format!("cd ~/{folder} && xbg --owner {name} -n {name} sleep 300")).ok().text()
}

fn ids(all: &[&String]) -> String {
    all.iter().map(|id| format!("{id}\n")).collect()
}

const DELETE_OLD: &str = "rm -r ~/old && git worktree prune";

#[test]
fn a_listing_and_a_stop_reach_every_worktree_and_no_other_repository() {
    let world = World::new();
    add_worktrees(&world);
    let [main, fix, old, other] =
        ["project", "fix", "old", "other"].map(|it| serve_in(&world, it, it));
    world.sh(DELETE_OLD).ok();
    for folder in ["project", "fix"] {
        world
            .sh(&format!("cd ~/{folder}; xcheck --repo -q"))
            .ok()
            .prints(ids(&[&main, &fix, &old]));
    }
    world.sh("xcheck -q").prints(ids(&[&main]));
    world.sh("xcheck --repo").ok().shows("WORKTREE").shows("old (deleted)").hides("fix (deleted)");
    world.sh("xstop --repo").exits(125).says("--all");
    world.sh(&format!("xstop --repo {main}")).exits(125);
    world.sh(&format!("xcheck --repo {main}")).exits(125).says("plain listing");
    world.sh("xstop --all --repo").ok();
    world.sh("xcheck --everywhere --running -q").prints(ids(&[&other]));
}

#[test]
fn a_deleted_worktrees_path_does_not_bring_in_the_jobs_of_its_next_user() {
    let world = World::new();
    add_worktrees(&world);
    let ours = serve_in(&world, "old", "ours");
    world.sh(&format!("{DELETE_OLD} && git -C ~/other worktree add -q --detach ~/old")).ok();
    let theirs = serve_in(&world, "old", "theirs");
    world.sh("xcheck --repo -q").prints(ids(&[&ours]));
    world.sh("xstop --all --repo").ok();
    world.sh("xcheck --everywhere --running -q").prints(ids(&[&theirs]));
}

#[test]
fn jobs_with_no_record_of_their_repository_show_while_their_worktree_exists() {
    let world = World::new();
    add_worktrees(&world);
    let earlier = serve_in(&world, "old", "earlier");
    world.sh("cd $XJOB_HOME && rm -r repositories projects/*/worktree.json").ok();
    world.sh("xcheck --repo -q").prints(ids(&[&earlier]));
    let later = serve_in(&world, "old", "later");
    world.sh(&format!("{DELETE_OLD} && xcheck --repo -q")).prints(ids(&[&earlier, &later]));
}

#[test]
fn outside_a_repository_it_means_the_project() {
    let world = World::new();
    world.sh("mkdir ~/plain").ok();
    let (inside, plain) = (serve_in(&world, "project", "a"), serve_in(&world, "plain", "b"));
    world.sh("cd ~/plain; xcheck --repo -q && xstop --all --repo").ok().prints(ids(&[&plain]));
    world.sh("xcheck --everywhere --running -q").prints(ids(&[&inside]));
}

#[test]
fn another_owners_old_failure_is_listed_until_it_closes() {
    let world = World::new();
    add_worktrees(&world);
    world.sh("cd ~/fix; xrun --owner a -n broken false; for _ in {1..12}; do xrun true; done").ok();
    world.sh("xcheck --repo").shows("broken").shows("open failure");
    world.sh("xcheck --owner a --ack").ok();
    world.sh("xcheck --repo").hides("broken");
}

#[test]
fn a_stop_inside_a_job_spares_that_job_and_what_it_did_not_start() {
    let world = World::new();
    add_worktrees(&world);
    let outside = serve_in(&world, "fix", "outside");
    let script = "(cd ~/old; xbg --owner inner sleep 300); xstop --all --repo; echo alive";
    world.sh(&format!("xrun '{script}'")).ok().shows(format!("spared {outside}")).shows("alive");
    world.sh("xcheck --repo --running -q").prints(ids(&[&outside]));
    world.sh("xrun --wrapped 'xstop --all --repo; echo alive'").ok().shows("alive");
    world.sh("xcheck --repo --running -q").prints("");
}

#[test]
fn a_stop_obeys_the_policy() {
    let world = world_with("deny = ['xstop']");
    add_worktrees(&world);
    let server = serve_in(&world, "fix", "server");
    world.sh("xstop --all --repo").exits(77);
    world.sh("xcheck --repo --running -q").prints(ids(&[&server]));
}

#[test]
fn collection_forgets_a_worktree_with_its_last_job() {
    let world = World::new();
    add_worktrees(&world);
    let server = serve_in(&world, "old", "server");
    world.sh(&format!("{DELETE_OLD} && xjob gc --keep-for 0")).ok();
    world.sh("xcheck --repo -q && xstop --all --repo").ok().prints(ids(&[&server]));
    world.await_supervisor(&server);
    world.sh("xjob gc --keep-for 0").ok();
    world.sh("cd $XJOB_HOME && find repositories projects -mindepth 1").ok().prints("");
}

//! A linked worktree, whose index and objects lie outside it.

use super::{Place, Sandboxed, in_each_place};
use crate::support::{World, needs};

const COMMIT: &str = "git -c user.name=a -c user.email=a@example.test commit -q";

in_each_place!([bubblewrap: Bubblewrap, landlock: Landlock] [it_can_commit_and_cannot_steer_the_repository]);

fn add_worktree(world: &World) {
    needs("git");
    world
        .sh(&format!(
            "git init -q && {COMMIT} --allow-empty -m first && git worktree add -q ../topic"
        ))
        .ok();
}

fn it_can_commit_and_cannot_steer_the_repository(world: Sandboxed) {
    add_worktree(&world);
    world.sh(&format!("cd ../topic; xrun 'touch new && git add new && {COMMIT} -m second'")).ok();
    world.sh("git log --format=%s topic").prints("second\nfirst\n");
    for path in [".git/hooks/pre-commit", ".git/config", "added"] {
        world.sh(&format!("cd ../topic; xrun 'echo steered >>../project/{path}'")).exits(1);
    }
}

#[test]
fn a_git_file_that_the_repository_does_not_list_opens_nothing() {
    let world = Place::Bubblewrap.world();
    add_worktree(&world);
    world.sh("mkdir ../other; cp ../topic/.git ../other; cd ../other; xrun touch ../project/.git/added").exits(1);
}

#[test]
fn the_policy_lets_another_worktree_be_read_and_not_changed() {
    let world = World::new();
    add_worktree(&world);
    for (command, status) in [
        ("cat ../project/a", 0),
        ("git -C ../project log", 0),
        ("touch ../project/a", 76),
        ("cat ../project/.env", 76),
        ("cat ../beside/a", 76),
    ] {
        world.sh(&format!("cd ../topic; xgate check --mode smart '{command}'")).exits(status);
    }
}

#[test]
fn landlock_says_why_a_job_gets_no_pty() {
    needs("python3");
    let world = Place::Landlock.world();
    world.sh("xrun python3 -c 'import pty; pty.openpty()'").exits(1).says("cannot open a pty");
}

//! What each key does.

use crate::actions::{self, Direction};
use crate::app::{App, Approval, Leave, Mode};
use crate::keys::Key;
use crate::snapshot::Filter;
use xjob_common::spec::Stdin;
use xjob_ops::gate::Answer;
use xjob_ops::gate::remembered::Scope;
use xjob_ops::list;

const PAN_STEP: usize = 20;
const DIALOG_PAGE: usize = 10;

pub fn press(app: &mut App, key: Key) -> Option<Leave> {
    app.notice = None;
    match (std::mem::take(&mut app.mode), key) {
        (Mode::Browsing, _) => return browse(app, key),
        (_, Key::Escape | Key::Interrupt) | (Mode::Help, _) => {}
        (Mode::Stopping(id, label), Key::Char('y')) => actions::stop(app, id, label),
        (Mode::Restarting(id, label), Key::Char('y')) => actions::restart(app, id, label),
        (Mode::Stopping(..) | Mode::Restarting(..), _) => {}
        (Mode::Typing(text), Key::Enter) => actions::begin_search(app, text),
        (Mode::Typing(mut text), _) => {
            match key {
                Key::Char(c) => text.push(c),
                Key::Backspace => drop(text.pop()),
                _ => {}
            }
            app.mode = Mode::Typing(text);
        }
        (Mode::Approving(approval), _) => approve(app, approval, key),
    }
    None
}

fn browse(app: &mut App, key: Key) -> Option<Leave> {
    let page = app.output.height.saturating_sub(1).max(1).cast_signed();
    let scroll = |app: &mut App, lines| app.move_output(|output, log| output.scroll(log, lines));
    match key {
        Key::Char('q') | Key::Interrupt => return Some(Leave::Quit),
        Key::Char('?') => app.mode = Mode::Help,
        Key::Up | Key::Char('k') => app.select(app.position.saturating_sub(1)),
        Key::Down | Key::Char('j') => app.select(app.position + 1),
        Key::PageUp | Key::Char('b') => scroll(app, -page),
        Key::PageDown | Key::Char(' ') => scroll(app, page),
        Key::Char('K') => scroll(app, -1),
        Key::Char('J') => scroll(app, 1),
        Key::Left | Key::Char('h') => app.output.pan = app.output.pan.saturating_sub(PAN_STEP),
        Key::Right | Key::Char('l') => app.output.pan += PAN_STEP,
        Key::Home | Key::Char('g') => app.move_output(|output, log| {
            (output.top, output.digest_row) = (Some(log.span.start), None);
            Ok(())
        }),
        Key::End | Key::Char('G') => {
            (app.output.top, app.output.digest_row, app.output.pan) = (None, None, 0)
        }
        Key::Escape => {
            (app.output.top, app.output.digest_row, app.output.pan) = (None, None, 0);
            (app.pattern, app.output.current_match) = (None, None);
        }
        Key::Char('/') => app.mode = Mode::Typing(String::new()),
        Key::Char('n') => actions::search(app, Direction::Older),
        Key::Char('N') => actions::search(app, Direction::Newer),
        Key::Char('f') => app.output.digest_row = app.output.digest_row.xor(Some(0)),
        Key::Char('u') => {
            app.set_filter(Filter { folds_reads: !app.filter.folds_reads, ..app.filter })
        }
        Key::Char('w') => {
            let scope = match app.filter.scope {
                list::Scope::Repository => list::Scope::Project,
                list::Scope::Project => list::Scope::Everywhere,
                list::Scope::Everywhere => list::Scope::Repository,
            };
            app.set_filter(Filter { scope, ..app.filter });
        }
        Key::Char('r') => actions::release(app),
        Key::Char('o') => actions::open_url(app),
        Key::Char('p') => show_request(app, 0),
        Key::Char('s') => {
            let report = &app.selected()?.report;
            app.mode = Mode::Stopping(report.id, report.label());
        }
        Key::Char('R') => {
            let report = &app.selected()?.report;
            app.mode = Mode::Restarting(report.id, report.label());
        }
        Key::Char('a') | Key::Enter => {
            let job = &app.selected()?.job;
            match (job.is_running(), job.spec.stdin == Stdin::Pty) {
                (true, true) => return Some(Leave::Attach(job.id())),
                (true, false) => app.say("this job has no terminal; --tty gives a job one"),
                (false, _) => app.say("this job has ended"),
            }
        }
        _ => {}
    }
    None
}

fn show_request(app: &mut App, position: usize) {
    let requests = &app.snapshot.requests;
    match requests.get(position).or(requests.first()).cloned() {
        Some(request) => {
            app.mode = Mode::Approving(Approval { request, first_row: 0, is_read: false }.into());
        }
        None => app.say("no request is open"),
    }
}

fn approve(app: &mut App, mut approval: Box<Approval>, key: Key) {
    let (id, row) = (approval.request.id, approval.first_row);
    let may_remember = approval.request.question.remember.is_some();
    let answer = match key {
        Key::Char('q') => return,
        Key::Char('p') => {
            let earlier = app.snapshot.requests.iter().filter(|other| other.id <= id).count();
            return show_request(app, earlier);
        }
        Key::Char('y') => Some(Answer::Once),
        Key::Char('r') if may_remember => Some(Answer::Remember(Scope::Owner)),
        Key::Char('a') if may_remember => Some(Answer::Remember(Scope::Always)),
        Key::Char('n') => Some(Answer::No),
        _ => None,
    };
    match answer {
        Some(answer) if approval.is_read || answer == Answer::No => {
            return actions::answer(app, id, answer);
        }
        Some(_) => app.say("scroll to the end of the request before approving it"),
        None => {}
    }
    approval.first_row = match key {
        Key::Up | Key::Char('k') => row.saturating_sub(1),
        Key::Down | Key::Char('j') => row + 1,
        Key::PageUp | Key::Char('b') => row.saturating_sub(DIALOG_PAGE),
        Key::PageDown | Key::Char(' ') => row + DIALOG_PAGE,
        _ => row,
    };
    app.mode = Mode::Approving(approval);
}

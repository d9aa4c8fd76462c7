//! What people, programs and models really do, beside the usual path.

mod advice;
mod environment;
mod limits;
mod readiness;
mod restricted_systems;
mod stopping;
mod text;
mod typing;

use crate::support::Ran;

/// The kinds of the hints in a JSON report.
#[track_caller]
fn hint_kinds(ran: &Ran) -> Vec<String> {
    let hints = ran.json()["hints"].as_array().unwrap().clone();
    hints.iter().map(|hint| hint["kind"].as_str().unwrap().to_owned()).collect()
}

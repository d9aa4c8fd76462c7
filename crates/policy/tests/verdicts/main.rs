//! Verdicts, from text to decision. Every command here is judged and never executed.
//!
//! The expected verdicts are model-labelled: a language model wrote them, from the policy's rules.

mod dialects;
mod limits;
mod lists;
mod modes;
mod project;
mod remembering;
mod rules;

//! What macOS needs that calls nothing of its own. Linux builds it only to test it.

pub mod alias;
pub mod arguments;
pub mod kin;
pub mod select;

//! An attribute needs a crate of its own. `xjob_test_runner::register!` does the work.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

#[proc_macro_attribute]
pub fn test(_options: TokenStream, function: TokenStream) -> TokenStream {
    let mut call: TokenStream = "::xjob_test_runner::register!".parse().expect("it is Rust");
    call.extend([TokenTree::from(Group::new(Delimiter::Brace, function))]);
    call
}

use super::Document;
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}
pub fn files(_: Shell) -> Vec<Document> {
    Vec::new()
}

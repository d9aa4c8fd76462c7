//! Finding the word that was probably meant.

/// The closest candidate, however far. Swapped letters count as one slip.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| slips(word, candidate))
}

/// The closest candidate, if it is close enough to be a typing slip.
pub fn near<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = if word.len() <= 5 { 1 } else { 2 };
    closest(word, candidates).filter(|candidate| slips(word, candidate) <= allowed)
}

fn slips(word: &str, candidate: &str) -> usize {
    // The cost is the product of the lengths, and no name of ours is this long.
    let word: String = word.chars().take(80).collect();
    strsim::osa_distance(&word.to_lowercase(), &candidate.to_lowercase())
}

//! Chooses the items worth most that fit, given that each run of omitted ones costs a notice.

const PRICES: std::ops::Range<f64> = 1e-12..1e2;
const HALVINGS: usize = 24;

pub struct Item {
    /// `None` if it cannot be shown.
    pub size: Option<usize>,
    /// `None` if it must be.
    pub worth: Option<f32>,
}

pub struct Packed {
    /// The bytes that each item takes; 0 omits it.
    pub room: Vec<usize>,
    pub left: usize,
}

/// Seeks the lowest price for a byte at which the most profitable choice fits in `total`.
pub fn pack(items: &[Item], notice: usize, total: usize) -> Option<Packed> {
    let (mut prices, mut best) = (PRICES, None);
    for _ in 0..HALVINGS {
        let price = (prices.start * prices.end).sqrt();
        let room = most_profitable(items, notice, price);
        let omissions = room.split(|&bytes| bytes > 0).filter(|run| !run.is_empty()).count();
        if let Some(left) = total.checked_sub(room.iter().sum::<usize>() + omissions * notice) {
            (prices.end, best) = (price, Some(Packed { room, left }));
        } else {
            prices.start = price;
        }
    }
    best
}

fn most_profitable(items: &[Item], notice: usize, price: f64) -> Vec<usize> {
    // The best profit so far, if the latest item is shown and if it is omitted.
    let (mut if_shown, mut if_omitted) = (0.0, f64::NEG_INFINITY);
    // For each item omitted or shown, whether the one before is then best shown.
    let mut follows_shown = Vec::with_capacity(items.len());
    for item in items {
        let if_new_omission = if_shown - price * notice as f64;
        follows_shown.push([if_new_omission > if_omitted, if_shown > if_omitted]);
        let worth = f64::from(item.worth.unwrap_or(0.0));
        let profit = item.size.map_or(f64::NEG_INFINITY, |size| worth - price * size as f64);
        (if_shown, if_omitted) = (
            if_shown.max(if_omitted) + profit,
            item.worth.map_or(f64::NEG_INFINITY, |_| if_new_omission.max(if_omitted)),
        );
    }
    let mut room = vec![0; items.len()];
    let mut is_shown = if_shown > if_omitted;
    for (index, item) in items.iter().enumerate().rev() {
        room[index] = item.size.filter(|_| is_shown).unwrap_or(0);
        is_shown = follows_shown[index][usize::from(is_shown)];
    }
    room
}

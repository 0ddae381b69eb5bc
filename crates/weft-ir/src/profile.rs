//! What training runs have measured of a function.
//!
//! Edges carry probabilities whether they were guessed or measured. A function with a [`Profile`] has measured ones
//! wherever training reached, and the profile turns the frequencies that follow from them into counts.

/// A count below this says that training never got there. It is not 1, since an inlined body has a share of its counts.
const LEAST_REACHED_COUNT: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// How often the function was entered.
    pub calls: f32,
    /// No block of it ran more often.
    pub greatest_count: f32,
    /// The count from which code is hot in the program that was trained.
    pub hot_count: f32,
}

impl Profile {
    pub fn is_valid(self) -> bool {
        let counts = [self.calls, self.greatest_count, self.hot_count];
        counts.iter().all(|count| count.is_finite() && *count >= 0.0)
            && self.calls <= self.greatest_count
            && self.hot_count >= 1.0
    }

    #[inline]
    pub fn has_run(self) -> bool {
        self.calls > 0.0
    }

    /// Whether any of the function is.
    #[inline]
    pub fn is_hot(self) -> bool {
        self.has_run() && self.greatest_count >= self.hot_count
    }

    /// The count at a place of this frequency, in multiples of the hot count.
    #[inline]
    pub fn heat(self, frequency: f32) -> f32 {
        frequency * self.calls / self.hot_count
    }

    /// Whether training got to a place of this frequency.
    #[inline]
    pub fn reaches(self, frequency: f32) -> bool {
        frequency * self.calls >= LEAST_REACHED_COUNT
    }
}

//! What a `declare simd` or the attribute `simd` asks of a function.

/// Asks for vector variants, each of which stands for several calls. A *lane* is one of these calls.
#[derive(Clone, Debug, Default)]
pub struct SimdRequest {
    /// `simdlen`.
    pub lanes: Option<u64>,
    /// None for both kinds.
    pub masking: Option<Masking>,
    /// By position. No clause names those that follow.
    pub parameters: Vec<SimdParameter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masking {
    /// `notinbranch`.
    Unmasked,
    /// `inbranch`: a last argument says which lanes are active.
    Masked,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SimdParameter {
    pub variation: Variation,
    /// The number in `aligned`, which is a part of the variant's name.
    pub align: Option<u64>,
}

/// How an argument differs from one lane to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variation {
    /// In any way, so each lane's value is passed.
    #[default]
    Vector,
    Uniform,
    /// By this step, which for a pointer counts elements.
    Linear(i128),
    /// By the uniform parameter at this position.
    LinearBy(usize),
}

impl SimdRequest {
    pub fn parameter(&self, position: usize) -> SimdParameter {
        self.parameters.get(position).copied().unwrap_or_default()
    }
}

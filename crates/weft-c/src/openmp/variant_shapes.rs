//! Which vector variants a function has, what they are called, and in how many vectors each value travels.
//!
//! The *characteristic type* is the result's, or else that of the first parameter that is a vector, or else `int`. Without
//! `simdlen`, a variant has as many lanes as a register holds of it.
//!
//! ```text
//! #pragma omp declare simd notinbranch uniform(table) linear(i : 2)
//! double f(double x, double *table, int i);           =>      PREFIX b N 2 v u l2 _f
//! ```

use weft_target::{InstructionSet, VariantAbi};

use crate::simd::{Masking, SimdRequest, Variation};
use crate::types::{Class, Type, Types};

/// The function that the variants stand for.
pub struct Scalar {
    pub link_name: String,
    pub result: Type,
    pub parameters: Vec<Type>,
}

/// A value that each lane has for itself.
#[derive(Clone, Copy)]
pub struct Lane {
    /// The type of the vectors' elements. That of an integer or a pointer is unsigned.
    pub element: Type,
    pub bytes: u64,
    pub is_float: bool,
}

#[derive(Clone, Copy)]
pub enum Argument {
    Vector(Lane),
    Uniform,
    /// The step is in bytes for a pointer.
    Linear(i64),
    /// The step is the argument at `position` times `scale`.
    LinearBy {
        position: usize,
        scale: u64,
    },
}

/// What the variants of one request have in common.
pub struct Family {
    pub result: Option<Lane>,
    pub arguments: Vec<Argument>,
    pub characteristic: Lane,
}

#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub family: &'a Family,
    pub set: &'static InstructionSet,
    pub lanes: u64,
    pub masking: Masking,
}

/// Why a request makes no variants. GCC makes none then, and so calls none.
pub enum Obstacle {
    Result(Type),
    Argument(Type),
    Lanes(u64),
    Step,
}

impl Lane {
    fn of(types: &Types, ty: Type) -> Option<Lane> {
        let bytes = types.size(ty).filter(|&bytes| bytes <= 8 && !ty.is_atomic())?;
        let element = match types.class(ty) {
            Class::Integer | Class::Pointer => types.integer_of_size(bytes, false)?,
            Class::Float if bytes == 4 => Type::FLOAT,
            Class::Float if bytes == 8 => Type::DOUBLE,
            _ => return None,
        };
        Some(Lane { element, bytes, is_float: types.class(ty) == Class::Float })
    }

    fn per_register(self, set: &InstructionSet) -> u64 {
        let register_bytes = if self.is_float { set.float_bytes } else { set.integer_bytes };
        register_bytes / self.bytes
    }
}

impl Family {
    pub fn new(types: &Types, scalar: &Scalar, request: &SimdRequest) -> Result<Family, Obstacle> {
        let mut result = None;
        if !types.is_void(scalar.result) {
            result = Some(Lane::of(types, scalar.result).ok_or(Obstacle::Result(scalar.result))?);
        }

        let mut characteristic = result;
        let mut arguments = Vec::new();
        for position in 0..scalar.parameters.len() {
            let argument = argument(types, scalar, request, position)?;
            if let Argument::Vector(lane) = argument {
                characteristic.get_or_insert(lane);
            }
            arguments.push(argument);
        }
        let characteristic = characteristic.or(Lane::of(types, Type::INT)).expect("an int fits a lane");

        let abi = types.target.variants;
        let most_lanes = abi.most_registers * characteristic.per_register(&abi.instruction_sets[0]);
        match request.lanes {
            Some(lanes) if !lanes.is_power_of_two() || !(2..=most_lanes).contains(&lanes) => {
                Err(Obstacle::Lanes(lanes))
            }
            _ => Ok(Family { result, arguments, characteristic }),
        }
    }

    pub fn variants(&self, abi: &VariantAbi, request: &SimdRequest) -> Vec<Variant<'_>> {
        let mut variants = Vec::new();
        for set in abi.instruction_sets {
            let lanes = request.lanes.unwrap_or(self.characteristic.per_register(set));
            for masking in [Masking::Unmasked, Masking::Masked] {
                if request.masking.is_none_or(|wanted| wanted == masking) {
                    variants.push(Variant { family: self, set, lanes, masking });
                }
            }
        }
        variants
    }
}

fn argument(types: &Types, scalar: &Scalar, request: &SimdRequest, position: usize) -> Result<Argument, Obstacle> {
    let ty = scalar.parameters[position];
    let lane = Lane::of(types, ty).ok_or(Obstacle::Argument(ty));
    let scale = match types.pointee(ty) {
        Some(pointee) if types.is_void(pointee) => Some(1),
        Some(pointee) => types.size(pointee),
        None if types.integer(ty).is_some() => Some(1),
        None => None,
    };
    let scale = scale.filter(|_| lane.is_ok()).ok_or(Obstacle::Argument(ty));

    match request.parameter(position).variation {
        Variation::Vector => Ok(Argument::Vector(lane?)),
        Variation::Uniform => Ok(Argument::Uniform),
        Variation::Linear(step) => constant_step(types, ty, step, scale?).map(Argument::Linear).ok_or(Obstacle::Step),
        Variation::LinearBy(position) => match scalar.parameters.get(position) {
            Some(&step) if types.integer(step).is_some() => Ok(Argument::LinearBy { position, scale: scale? }),
            _ => Err(Obstacle::Step),
        },
    }
}

/// The step as a value of the parameter's type, if a name can hold that.
fn constant_step(types: &Types, parameter: Type, step: i128, scale: u64) -> Option<i64> {
    let step = match types.integer(parameter) {
        Some(integer) => i64::try_from(integer.wrap(step as u128) as i128).ok()?,
        None => (step as i64).wrapping_mul(scale as i64),
    };
    if step == 0 { None } else { Some(step) }
}

impl Variant<'_> {
    /// How many lanes each of the vectors of such a value holds.
    pub fn lanes_per_vector(&self, lane: Lane) -> u64 {
        lane.per_register(self.set).min(self.lanes)
    }

    pub fn vector_count(&self, lane: Lane) -> u64 {
        self.lanes / self.lanes_per_vector(lane)
    }

    pub fn name(&self, abi: &VariantAbi, scalar: &Scalar, request: &SimdRequest) -> String {
        let masking = if self.masking == Masking::Masked { 'M' } else { 'N' };
        let mut name = format!("{}{}{masking}{}", abi.prefix, self.set.letter, self.lanes);
        for (position, &argument) in self.family.arguments.iter().enumerate() {
            name += &match argument {
                Argument::Vector(_) => "v".to_owned(),
                Argument::Uniform => "u".to_owned(),
                Argument::Linear(1) => "l".to_owned(),
                Argument::Linear(step) if step < 0 => format!("ln{}", step.unsigned_abs()),
                Argument::Linear(step) => format!("l{step}"),
                Argument::LinearBy { position, .. } => format!("ls{position}"),
            };
            if let Some(align) = request.parameter(position).align {
                name += &format!("a{align}");
            }
        }
        format!("{name}_{}", scalar.link_name)
    }
}

//! The checker's state, in parts. Each keeps its fields to itself and knows nothing of the checker.
//!
//! | For the whole unit | | For one function | |
//! |---|---|---|---|
//! | [`scopes`] | What each name means here | [`blocks`] | The statements of the open blocks |
//! | [`tags`], [`members`] | Open definitions; members by name | [`labels`] | Labels, and what no jump may enter |
//! | [`history`] | What earlier declarations said | [`switches`] | The open switches and loops |
//! | [`reach`], [`aliases`] | What the object file needs | [`usage`] | What has been used |
//! | [`pragmas`], [`options`] | What the pragmas have set | [`sizes`] | Array lengths to be evaluated |
//! | [`strings`], [`va_lists`] | String literals; `va_list` types | [`function`] | Two groups of these |

pub mod aliases;
pub mod blocks;
pub mod function;
pub mod history;
pub mod labels;
pub mod members;
pub mod options;
pub mod pragmas;
pub mod reach;
pub mod scopes;
pub mod sizes;
pub mod strings;
pub mod switches;
pub mod tags;
pub mod usage;
pub mod va_lists;

//! The walk that puts a filter in the place of each group, and the detours after the last block.

use weft_mach::Finished;

use super::group::Group;
use super::unwind_state::UnwindState;
use super::writer::Writer;
use crate::table::Op;

/// `shadow_offset` is where the shadow of address zero lies.
pub(crate) fn expand(func: &mut Finished, shadow_offset: i32) {
    let mut groups = Group::all(&func.code).into_iter();
    let insts = std::mem::take(&mut func.code.insts);
    let mut writer = Writer { code: &mut func.code, block_count: &mut func.block_count, shadow_offset };
    let mut state = UnwindState::on_entry();

    let mut detours = Vec::new();
    for inst in insts {
        if inst.opcode == Op::CheckAccess.into() {
            let group = groups.next().expect("each has been read");
            detours.push((writer.filter(group), state.clone()));
        } else if inst.opcode != Op::CheckAlso.into() {
            state.follow(writer.code, inst);
            writer.code.insts.push(inst);
        }
    }

    for (detour, state_at_filter) in detours {
        state.change_to(&state_at_filter, writer.code);
        writer.detour(&detour, &state);
    }
}

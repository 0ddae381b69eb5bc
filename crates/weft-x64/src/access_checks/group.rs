//! A group of checks, read back from the instructions that selection left for it.

use smallvec::SmallVec;
use weft_base::Loc;
use weft_ir::AccessCheck;
use weft_mach::{Code, Inst, Mem, Operand, PReg};

use crate::table::Op;

pub struct Group {
    pub scratch: PReg,
    /// The address of the first access.
    place: Mem,
    /// Its offset from the pointer that the accesses share.
    first_offset: i32,
    /// In the order of the program.
    pub members: SmallVec<[Member; 2]>,
}

#[derive(Clone, Copy)]
pub struct Member {
    /// In bytes from the first access.
    pub distance: i32,
    pub check: AccessCheck,
    /// The operand of a call that reports it.
    pub reporter: Operand,
    pub location: Loc,
}

impl Group {
    /// In the order of their `CheckAccess` instructions.
    pub fn all(code: &Code) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for &inst in &code.insts {
            if inst.opcode == Op::CheckAccess.into() {
                groups.push(Group::begin(code, inst));
            } else if inst.opcode == Op::CheckAlso.into() {
                groups.last_mut().expect("a group has begun").add(code.operands(inst), inst.loc);
            }
        }
        groups
    }

    fn begin(code: &Code, inst: Inst) -> Group {
        let operands = code.operands(inst);
        let &[scratch, Operand::Mem(place), Operand::Imm(offset), ..] = operands else {
            panic!("{operands:?} do not begin a group of checks");
        };
        let scratch = scratch.reg().and_then(|reg| reg.as_physical()).expect("an allocated register");

        let mut group = Group { scratch, place, first_offset: offset as i32, members: SmallVec::new() };
        group.add(&operands[2..], inst.loc);
        group
    }

    fn add(&mut self, operands: &[Operand], location: Loc) {
        let &[Operand::Imm(offset), Operand::Imm(bits), reporter] = operands else {
            panic!("{operands:?} do not describe an access");
        };
        let distance = (offset as i32).wrapping_sub(self.first_offset);
        self.members.push(Member { distance, check: AccessCheck::unpack(bits as u16), reporter, location });
    }

    /// The address so many bytes after that of the first access.
    pub fn address(&self, distance: i32) -> Mem {
        Mem { displacement: self.place.displacement.wrapping_add(distance), ..self.place }
    }

    /// Its one access, if it has no other and that is aligned.
    pub fn lone_aligned_access(&self) -> Option<Member> {
        match self.members[..] {
            [member] if member.check.is_aligned => Some(member),
            _ => None,
        }
    }

    pub fn uses(&self, register: PReg) -> bool {
        register == self.scratch || [self.place.base, self.place.index].contains(&register.into())
    }
}

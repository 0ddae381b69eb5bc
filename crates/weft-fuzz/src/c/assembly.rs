//! `asm` statements whose text is right for any operands that their constraints allow.

use super::body::Body;

impl Body<'_> {
    pub fn assembly(&mut self) {
        self.block("", |body| match body.dice.below(9) {
            0 => body.x87_assembly(),
            1 => body.single_instruction(),
            2 => body.assembly_with_goto(),
            _ => body.integer_assembly(),
        });
    }

    fn temporary(&mut self, ty: &str, value: String) -> String {
        let name = self.name("x");
        self.line(format!("{ty} {name} = {value};"));
        name
    }

    /// Several instructions, which write outputs before they have read all inputs.
    fn integer_assembly(&mut self) {
        let (ty, suffix) = self.dice.pick(&[("word", 'q'), ("unsigned", 'l')]);
        let mut letters = self.dice.shuffled(["a", "b", "c", "d", "S", "D"]);
        let mut register = || if self.dice.one_in(2) { "r" } else { letters.pop().unwrap_or("r") };
        let registers: Vec<&str> = (0..5).map(|_| register()).collect();
        let (output_registers, input_registers) = registers.split_at(2);
        let values: Vec<String> = (0..3).map(|_| self.temporary(ty, self.expression())).collect();
        let output_count = self.dice.within(1..=2) as usize;

        // Inputs are often the very values that the outputs start with.
        let mut inputs = Vec::new();
        for register in &input_registers[..self.dice.within(1..=3) as usize] {
            let value = self.dice.pick(&values);
            inputs.push(match self.dice.below(8) {
                0 => format!("\"{}\"({})", self.dice.pick(&["i", "n", "ri", "g"]), self.dice.below(200)),
                1 | 2 => format!("\"{}\"(*({ty} *)hidden_address(&({ty}){{{value}}}))", self.dice.pick(&["m", "rm"])),
                _ => format!("\"{register}\"({value})"),
            });
        }
        let sources = output_count..output_count + inputs.len();
        let source = || self.dice.any(sources.clone()).expect("there is an input");

        let mut outputs = Vec::new();
        let mut steps = Vec::new();
        for (number, (value, register)) in values.iter().zip(output_registers).take(output_count).enumerate() {
            let mode = self.dice.pick(&["+&", "=&"]);
            outputs.push(format!("\"{mode}{register}\"({value})"));
            if mode == "=&" && self.dice.one_in(2) {
                inputs.push(format!("\"{number}\"({})", self.dice.pick(&values)));
            } else if mode == "=&" {
                steps.push(format!("mov{suffix} %{}, %{number}", source()));
            }
        }
        for _ in 0..self.dice.within(2..=4) {
            let target = self.dice.below(output_count as u32);
            steps.push(match self.dice.below(4) {
                0 => format!("{}{suffix} %{target}", self.dice.pick(&["not", "inc", "bswap"])),
                _ => format!("{}{suffix} %{}, %{target}", self.dice.pick(&["add", "sub", "xor"]), source()),
            });
        }
        let mut clobbers = "\"cc\"".to_owned();
        if self.dice.one_in(3) {
            let scratch = self.dice.pick(&["r8", "r11", "r12", "r15"]);
            steps.insert(0, format!("movq $-1, %%{scratch}"));
            clobbers += &format!(", \"{scratch}\"");
        }

        let volatile = self.dice.rarely(3, " volatile");
        let [text, outputs, inputs] = [steps.join("; "), outputs.join(", "), inputs.join(", ")];
        self.line(format!("__asm__{volatile}(\"{text}\" : {outputs} : {inputs} : {clobbers});"));
        for value in values {
            self.store(format!("(word){value}"));
        }
    }

    /// Operands that may share a register, alternatives, flags, register variables and narrow parts.
    fn single_instruction(&mut self) {
        let [first, second] = [(); 2].map(|()| self.temporary("word", self.expression()));
        let template = self.dice.pick(&[
            r#"__asm__("addq %1, %0" : "+r,m"(A) : "rm,r"(B) : "cc");"#,
            r#"__asm__("subq %2, %0" : "=r,m"(A) : "0,0"(A), "m,r"(B) : "cc");"#,
            r#"__asm__("xorq %2, %0" : "=r"(A) : "%0"(A), "rm"(B) : "cc");"#,
            r#"__asm__("leaq 3(%1,%2,2), %0" : "=r"(A) : "r"(A), "r"(B));"#,
            r#"__asm__("xchgq %0, %1" : "+r"(A), "+rm"(B));"#,
            r#"__asm__("mulq %3" : "=a"(A), "=d"(B) : "0"(A), "rm"(B) : "cc");"#,
            r#"__asm__("rolq %b1, %0" : "+rm"(A) : "cJ"((unsigned char)(B % 64)) : "cc");"#,
            r#"__asm__("xchgb %h0, %b0" : "+Q"(A));"#,
            r#"__asm__("subq %2, %0" : "+r"(A), "=@ccb"(B) : "r"(B));"#,
            r#"__asm__("paddq %1, %0" : "+x"(A) : "x"(B));"#,
            r#"{ register word r __asm__("r10") = A; __asm__("addq %1, %%r10" : "+r"(r) : "r"(B) : "cc"); A = r; }"#,
        ]);
        self.line(template.replace('A', &first).replace('B', &second));
        self.store(format!("({first} * 3 + {second})"));
    }

    fn x87_assembly(&mut self) {
        let [first, second] = [(); 2].map(|()| self.temporary("long double", format!("(short){}", self.expression())));
        let template = self.dice.pick(&[
            r#"__asm__("fchs" : "+t"(A));"#,
            r#"__asm__("fabs" : "=t"(A) : "0"(B));"#,
            r#"__asm__("fsub %1, %0" : "+&t"(A) : "f"(B));"#,
            r#"__asm__("fmul %2, %0" : "=&t"(A) : "0"(A), "u"(B));"#,
            r#"__asm__("faddp" : "=t"(A) : "0"(A), "u"(B) : "st(1)");"#,
            r#"__asm__("fxch" : "=t"(A), "=u"(B) : "0"(A), "1"(B));"#,
            r#"__asm__("fldt %1" : "=t"(A) : "m"(B));"#,
            r#"__asm__("fstpt %0" : "=m"(A) : "t"(B) : "st");"#,
        ]);
        self.line(template.replace('A', &first).replace('B', &second));
        self.store(format!("(word)(long)({first} * 3 + {second})"));
    }

    fn assembly_with_goto(&mut self) {
        let label = self.name("out");
        let value = self.expression();
        self.line(format!(r#"__asm__ goto("testb $1, %b0; jz %l1" : : "r"({value}) : "cc" : {label});"#));
        self.block("", |body| body.statements(2));
        self.line(format!("{label}:;"));
    }
}

//! Random C signatures. For each, Silo calls C, C calls back with the same arguments, and a result returns through
//! both. Each side checks every scalar that it receives.

use fastrand::Rng;

/// Each as Silo and as C spell it, with its largest value.
const SCALARS: [(&str, &str, i64); 10] = [
    ("Bool", "_Bool", 1),
    ("Int8", "signed char", 0x7F),
    ("UInt8", "unsigned char", 0xFF),
    ("Int16", "short", 0x7FFF),
    ("UInt16", "unsigned short", 0xFFFF),
    ("Int32", "int", 0x7FFF_FFFF),
    ("Int", "long", i64::MAX),
    ("Float", "float", 0xFFFF),
    ("Double", "double", 0xFFFF_FFFF),
    ("Double", "double", 0xFFFF_FFFF),
];

/// A value, with its type in both languages.
struct Sample {
    silo: String,
    c: String,
    contents: Contents,
}

enum Contents {
    Number(i64),
    Fields(Vec<Sample>),
}

#[derive(Default)]
struct Writer {
    types: String,
    sil: String,
    c: String,
    names: usize,
}

pub fn program(rng: &mut Rng, functions: usize) -> (String, String) {
    let mut writer = Writer { c: "#include <assert.h>\n#include <stdio.h>\n".into(), ..Writer::default() };
    let mut main = String::new();
    for index in 0..functions {
        let params: Vec<_> = (0..rng.usize(..14)).map(|_| writer.sample(rng, 2)).collect();
        let result = writer.sample(rng, 2);
        writer.c_side(index, &params, &result);
        writer.silo_side(index, &params, &result);
        main += &format!("  %{index} = function_ref @call{index}\n  apply %{index}()\n");
    }
    let Writer { types, sil, c, .. } = writer;
    let head = "silo_version 1\nsil_stage lowered\nimport Swift\n";
    (format!("{head}{types}{sil}sil @main : $() -> () {{\n{main}  return undef\n}}\n"), c)
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

impl Sample {
    fn is_float(&self) -> bool {
        matches!(self.silo.as_str(), "Float" | "Double")
    }

    fn c_value(&self) -> String {
        match &self.contents {
            Contents::Number(number) => format!("{number}L"),
            Contents::Fields(fields) => format!("({}){{{}}}", self.c, listed(fields.iter().map(Self::c_value))),
        }
    }

    fn c_checks(&self, path: &str) -> String {
        match &self.contents {
            Contents::Number(number) => format!("  assert({path} == {number}L);\n"),
            Contents::Fields(fields) => {
                fields.iter().enumerate().map(|(index, field)| field.c_checks(&format!("{path}.f{index}"))).collect()
            }
        }
    }
}

impl Writer {
    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn sample(&mut self, rng: &mut Rng, depth: u32) -> Sample {
        if depth == 0 || rng.u32(..5) < 3 {
            let (silo, c, most) = SCALARS[rng.usize(..SCALARS.len())];
            let least = if silo == "Bool" || silo.starts_with('U') { 0 } else { -most };
            return Sample { silo: silo.into(), c: c.into(), contents: Contents::Number(rng.i64(least..=most)) };
        }
        let most_fields = if rng.u32(..8) == 0 { 20 } else { 3 };
        let fields: Vec<_> = (0..rng.usize(1..=most_fields)).map(|_| self.sample(rng, depth - 1)).collect();
        let name = self.fresh("S");
        let members = |spell: fn(usize, &Sample) -> String| {
            fields.iter().enumerate().map(|(index, field)| spell(index, field)).collect::<String>()
        };
        let in_silo = members(|index, field| format!("var f{index}: {}; ", field.silo));
        self.types += &format!("@reflected(\"__C.{name}\") struct {name} {{ {in_silo}}}\n");
        self.c +=
            &format!("typedef struct {{ {}}} {name};\n", members(|index, field| format!("{} f{index}; ", field.c)));
        Sample { silo: name.clone(), c: name, contents: Contents::Fields(fields) }
    }

    fn c_side(&mut self, index: usize, params: &[Sample], result: &Sample) {
        let declared = listed(params.iter().enumerate().map(|(at, param)| format!("{} p{at}", param.c)));
        let checks: String = params.iter().enumerate().map(|(at, param)| param.c_checks(&format!("p{at}"))).collect();
        let (ty, args, result_checks) = (&result.c, listed(params.iter().map(Sample::c_value)), result.c_checks("r"));
        self.c += &format!(
            "{ty} back{index}({declared});\n{ty} out{index}({declared}) {{\n{checks}  {ty} r = back{index}({args});\n\
             {result_checks}  putchar('.');\n  return {};\n}}\n",
            result.c_value()
        );
    }

    fn silo_side(&mut self, index: usize, params: &[Sample], result: &Sample) {
        let ty =
            format!("$@convention(c) ({}) -> {}", listed(params.iter().map(|param| param.silo.clone())), result.silo);
        let declared = listed(params.iter().enumerate().map(|(at, param)| format!("%p{at} : ${}", param.silo)));
        let label = if params.is_empty() { String::new() } else { format!("bb0({declared}):\n") };
        self.sil += &format!("sil @out{index} : {ty}\nsil [exported] @back{index} : {ty} {{\n{label}");
        params.iter().enumerate().for_each(|(at, param)| self.check(param, &format!("%p{at}")));
        let returned = self.make(result);
        self.sil += &format!("  return {returned}\n}}\nsil @call{index} : $() -> () {{\n");
        let args = listed(params.iter().map(|param| self.make(param)));
        self.sil += &format!("  %callee = function_ref @out{index}\n  %result = apply %callee({args})\n");
        self.check(result, "%result");
        self.sil += "  return undef\n}\n";
    }

    fn push(&mut self, instruction: String) -> String {
        let name = self.fresh("%v");
        self.sil += &format!("  {name} = {instruction}\n");
        name
    }

    fn make(&mut self, sample: &Sample) -> String {
        let ty = &sample.silo;
        let instruction = match &sample.contents {
            Contents::Number(number) if sample.is_float() => format!("float_literal ${ty}, {number}.0"),
            Contents::Number(number) => format!("integer_literal ${ty}, {number}"),
            Contents::Fields(fields) => {
                format!("struct ${ty} ({})", listed(fields.iter().map(|field| self.make(field))))
            }
        };
        self.push(instruction)
    }

    fn check(&mut self, sample: &Sample, value: &str) {
        if let Contents::Fields(fields) = &sample.contents {
            for (index, field) in fields.iter().enumerate() {
                let member = self.push(format!("struct_extract {value}, #{}.f{index}", sample.silo));
                self.check(field, &member);
            }
        } else {
            let (expected, differs) = (self.make(sample), if sample.is_float() { "fcmp_une" } else { "cmp_ne" });
            let is_wrong = self.push(format!("builtin \"{differs}\"({value}, {expected}) : $Bool"));
            self.sil += &format!("  cond_fail {is_wrong}, \"a value has changed on the way\"\n");
        }
    }
}

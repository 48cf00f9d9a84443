//! Writes a program as GLSL.

use std::fmt::{self, Display, Formatter};

use super::tree::*;

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for Id {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (name, axis) = match *self {
            Self::LocalIndex => return write!(f, "gl_LocalInvocationIndex"),
            Self::Local(axis) => ("gl_LocalInvocationID", axis),
            Self::Global(axis) => ("gl_GlobalInvocationID", axis),
            Self::Group(axis) => ("gl_WorkGroupID", axis),
            Self::Groups(axis) => ("gl_NumWorkGroups", axis),
        };
        write!(f, "{name}.{}", ["x", "y", "z"][axis])
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}u"),
            Self::Id(id) => write!(f, "{id}"),
            Self::Variable(variable) => write!(f, "{variable}"),
            Self::Element(array, index) => write!(f, "{array}[{index} % {ARRAY_LEN}u]"),
            Self::Shared(array, index) => write!(f, "SHARED{array}({index})"),
            Self::Binary(operator, sides) => {
                let [left, right] = &**sides;
                match operator {
                    Operator::Add => write!(f, "({left} + {right})"),
                    Operator::Subtract => write!(f, "({left} - {right})"),
                    Operator::Multiply => write!(f, "({left} * {right})"),
                    Operator::Xor => write!(f, "({left} ^ {right})"),
                    Operator::Mix => write!(f, "stir({left}, {right})"),
                }
            }
            Self::Choose(condition, arms) => write!(f, "({condition} ? {} : {})", arms[0], arms[1]),
            Self::Call(function, given, changed) => write!(f, "f{function}({}, {}, {changed})", given[0], given[1]),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Test(value) => write!(f, "{value} % 3u != 0u"),
            Self::Both(sides) => write!(f, "({} && {})", sides[0], sides[1]),
            Self::Either(sides) => write!(f, "({} || {})", sides[0], sides[1]),
        }
    }
}

fn block(statements: &Block, is_main: bool) -> String {
    let lines: String = statements.iter().map(|own| statement(own, is_main) + "\n").collect();
    format!("{{\n{}}}", lines.lines().map(|line| format!("    {line}\n")).collect::<String>())
}

fn statement(statement: &Statement, is_main: bool) -> String {
    let block = |statements| block(statements, is_main);
    match statement {
        Statement::Declare(variable, value) => format!("uint {variable} = {value};"),
        Statement::DeclareArray(array, [a, b, c]) => format!("uint {array}[] = uint[]({a}, {b}, {c});"),
        Statement::Assign(variable, value) => format!("{variable} = {value};"),
        Statement::AssignElement(array, index, value) => format!("{array}[{index} % {ARRAY_LEN}u] = {value};"),
        Statement::If(condition, accept, reject) => {
            format!("if ({condition}) {} else {}", block(accept), block(reject))
        }
        Statement::Switch(selector, cases) => {
            let label = |index| if index == 0 { "default".to_owned() } else { format!("case {index}u") };
            let labelled = cases.iter().enumerate().map(|(index, case)| format!("{}: {}\n", label(index), block(case)));
            format!("switch ({selector} % {}u) {{\n{}}}", cases.len(), labelled.collect::<String>())
        }
        Statement::Loop(Loop { counter, rounds, step, tests_last, body }) => {
            let start = format!("uint {counter}_end = {rounds} % 4u, {counter} = 0u;");
            let step = step.as_ref().map_or(String::new(), |(variable, value)| format!("{variable} = {value}, "));
            if *tests_last {
                format!("{start}\ndo {} while ({step}++{counter} < {counter}_end);", block(body))
            } else {
                format!("for ({start} {counter} < {counter}_end; {step}{counter}++) {}", block(body))
            }
        }
        Statement::Break => "break;".to_owned(),
        Statement::Continue => "continue;".to_owned(),
        Statement::Return(value) if is_main => format!("results[place()] = {value}; return;"),
        Statement::Return(value) => format!("return {value};"),
        Statement::Barrier => "barrier();".to_owned(),
        Statement::Publish { array, turn, value } => {
            format!("barrier(); SHARED{array}(gl_LocalInvocationIndex + {turn}u) = {value}; barrier();")
        }
        Statement::AtomicAdd { array, value } => {
            format!("barrier(); atomicAdd(SHARED{array}({value}), {value}); memoryBarrierShared(); barrier();")
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let ([x, y, z], invocations) = (self.size, self.invocations());
        writeln!(f, "#version 430\nlayout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;")?;
        writeln!(f, "layout(std430, binding = 0) buffer Results {{ uint results[]; }};")?;
        for (array, stride) in self.strides.iter().enumerate() {
            writeln!(f, "shared uint shared{array}[{}];", stride * invocations)?;
            writeln!(f, "#define SHARED{array}(index) shared{array}[(index) % {invocations}u * {stride}u]")?;
        }
        for (global, value) in &self.globals {
            writeln!(f, "uint {global} = {value}u;")?;
        }
        writeln!(f, "uint stir(uint a, uint b) {{ uint sum = a * 747796405u + b; return sum ^ sum >> 15; }}")?;
        // The groups lie along one axis.
        writeln!(f, "uint place() {{")?;
        writeln!(f, "    uvec3 group = gl_WorkGroupID;")?;
        writeln!(f, "    return (group.x + group.y + group.z) * {invocations}u + gl_LocalInvocationIndex;\n}}")?;
        for (index, Function { parameters: [a, b, c], body }) in self.functions.iter().enumerate() {
            writeln!(f, "uint f{index}(uint {a}, uint {b}, inout uint {c}) {}", block(body, false))?;
        }
        writeln!(f, "void main() {}", block(&self.main, true))
    }
}

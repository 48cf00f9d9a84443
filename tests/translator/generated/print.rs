//! A shader's GLSL.

use std::collections::BTreeSet;

use crate::tree::{
    Binary, Case, Expression, FLOAT_STEPS, Function, IMAGE_SIDE, Loop, LoopKind, Operation, SALT_FACTOR, Shader,
    Statement, Storage, TRACE_FACTOR, Variable,
};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Glslate,
    /// Mesa reads a variable when its value is used, and not when it is evaluated: `f(a, a++)` passes the new `a`.
    /// So it gets each such operand through a function that copies it. It is also given the zeros that glslate
    /// promises.
    Mesa,
}

/// In a group of one, llvmpipe's idle lanes go on looping, and spoil values that were loaded inside the loop. This masks them.
const ONE_INVOCATION: &str = "if (gl_LocalInvocationIndex != 0u) return;";

struct Printer<'s> {
    shader: &'s Shader,
    reader: Reader,
    noted: BTreeSet<Type>,
    copied: BTreeSet<Type>,
    in_main: bool,
}

pub fn print(shader: &Shader, reader: Reader) -> String {
    let mut printer = Printer { shader, reader, noted: BTreeSet::new(), copied: BTreeSet::new(), in_main: false };
    let globals: String = shader.globals.iter().map(|global| printer.statement(global) + "\n").collect();
    let functions: String =
        shader.functions.iter().enumerate().map(|(index, function)| printer.function(index, function)).collect();
    printer.in_main = true;
    let main = printer.lines(&shader.main);

    let structs: String = shader.structs.iter().map(struct_definition).collect();
    let members = shader.variables.iter().filter(|variable| variable.storage == Storage::Buffer);
    let members: String = members.map(|member| format!(" {} {};", member.ty, member.name)).collect();
    let notes: String = printer.noted.iter().map(note_definition).collect();
    let copies: String = printer.copied.iter().map(|ty| format!("{ty} copy({ty} x) {{ return x; }}\n")).collect();
    let (layout, memory) = (shader.layout, printer.memory());
    let instance = if memory.is_empty() { ";" } else { " memory[1];\nuniform int nought;" };
    let images = format!("layout(r32ui, binding = 0) uniform uimage2D images[{IMAGE_SIDE}];\n");
    let images = if shader.has_images { &images } else { "" };
    format!(
        "#version 450\nlayout(local_size_x = 2) in;\n{structs}{images}\
         layout({layout}, binding = 0) buffer Memory {{ uvec4 results; uint runs;{members} }}{instance}\n\
         uint trace = 1u, salt;\n{globals}{notes}{copies}{functions}\
         void main() {{\n    {ONE_INVOCATION}\n    uint run = {memory}runs++;\n    salt = (run + 1u) * {SALT_FACTOR}u;\n\
         {main}    {memory}results[run] = trace;\n}}\n"
    )
}

fn struct_definition(ty: &Type) -> String {
    let members: String = ty.parts().iter().enumerate().map(|(index, part)| format!("{part} m{index}; ")).collect();
    format!("struct {ty} {{ {members}}};\n")
}

fn note_definition(ty: &Type) -> String {
    let hash = ty.scalars_of("x").into_iter().fold("trace".to_owned(), |hash, (scalar, path)| match scalar {
        // The bits would show the sign of a zero, which GLSL leaves open.
        Scalar::Float => format!("({hash} * {TRACE_FACTOR}u + uint(int({path} * {FLOAT_STEPS:?})))"),
        _ => format!("({hash} * {TRACE_FACTOR}u + uint({path}))"),
    });
    format!("{ty} note({ty} x) {{ trace = {hash}; return x; }}\n")
}

fn literal(ty: &Type, bits: u32) -> String {
    let text = match ty.scalar() {
        Some(Scalar::Bool) => (bits != 0).to_string(),
        Some(Scalar::Int) if bits.cast_signed() == i32::MIN => format!("{bits:#x}"),
        Some(Scalar::Int) => bits.cast_signed().to_string(),
        Some(Scalar::Uint) => format!("{bits}u"),
        _ => format!("{:?}", f32::from_bits(bits)),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

fn symbol(operator: Binary) -> &'static str {
    match operator {
        Binary::Add => "+",
        Binary::Subtract => "-",
        Binary::Multiply => "*",
        Binary::Divide => "/",
        Binary::Remainder => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::ShiftLeft => "<<",
        Binary::ShiftRight => ">>",
        Binary::Less => "<",
        Binary::LessEqual => "<=",
        Binary::Greater => ">",
        Binary::GreaterEqual => ">=",
        Binary::Equal => "==",
        Binary::NotEqual => "!=",
        Binary::LogicalXor => "^^",
    }
}

/// A matrix with ones on its diagonal, from column `first` on.
fn diagonal(columns: usize, rows: usize, first: usize) -> String {
    let is_one = |index: usize| index / rows == index % rows && index / rows >= first;
    let numbers: Vec<_> = (0..columns * rows).map(|index| if is_one(index) { "1" } else { "0" }).collect();
    format!("mat{columns}x{rows}({})", numbers.join(", "))
}

/// A constructor that fills in a diagonal, as products. Mesa folds one wrongly if a matrix has more columns than rows.
fn wide_matrix(ty: &Type, operands: &[Expression], text: &str) -> Option<String> {
    let (&Type::Matrix { columns, rows }, [operand]) = (ty, operands) else { return None };
    match operand.ty {
        Type::Vector(_, 1) if columns > rows => Some(format!("({} * float({text}))", diagonal(columns, rows, 0))),
        Type::Matrix { columns: its_columns, rows: its_rows } if columns > rows || its_columns > its_rows => {
            let (left, right) = (diagonal(its_rows, rows, 0), diagonal(columns, its_columns, 0));
            Some(format!("({left} * {text} * {right} + {})", diagonal(columns, rows, its_columns.min(its_rows))))
        }
        _ => None,
    }
}

/// Mesa then sees the last operand itself, with any swizzle that it has.
fn ends_a_sequence(value: &Expression) -> bool {
    match value.operation {
        Operation::Member(_) | Operation::Swizzle(_) | Operation::Index => ends_a_sequence(&value.operands[0]),
        _ => value.operation == Operation::Sequence,
    }
}

/// Mesa crashes on an atomic of `v.yx.x`.
fn with_one_swizzle(place: &Expression) -> Expression {
    let Operation::Swizzle(outer) = &place.operation else { return place.clone() };
    let whole = with_one_swizzle(&place.operands[0]);
    let Operation::Swizzle(inner) = &whole.operation else { return place.clone() };
    let components = outer.iter().map(|&component| inner[component]).collect();
    Expression::new(&place.ty, Operation::Swizzle(components), whole.operands)
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

impl Printer<'_> {
    /// What comes before a member of the storage block. Some shaders choose it at run time, which ESSL cannot.
    fn memory(&self) -> &'static str {
        if self.reader == Reader::Glslate && self.shader.layout == "std140" { "memory[nought]." } else { "" }
    }

    fn function(&mut self, index: usize, function: &Function) -> String {
        let parameters: Vec<_> = function.parameters.iter().map(|&name| self.declaration(name, None)).collect();
        format!("{} f{index}({}) {}\n", function.result, parameters.join(", "), self.braces(&function.body))
    }

    fn declaration(&mut self, variable: Variable, value: Option<&Expression>) -> String {
        let declared = &self.shader[variable];
        let qualifier = match declared.storage {
            Storage::Const => "const ",
            Storage::Uniform => "uniform ",
            Storage::Shared => "shared ",
            Storage::Out => "out ",
            Storage::InOut => "inout ",
            Storage::Plain | Storage::Counter | Storage::Buffer | Storage::In => "",
        };
        let value = value.filter(|value| !self.omits(value));
        let value = value.map(|value| format!(" = {}", self.expression(value))).unwrap_or_default();
        format!("{qualifier}{} {}{value}", declared.ty, declared.name)
    }

    fn omits(&self, value: &Expression) -> bool {
        value.operation == Operation::Unwritten && self.reader == Reader::Glslate
    }

    fn lines(&mut self, block: &[Statement]) -> String {
        block.iter().map(|statement| indented(&self.statement(statement))).collect()
    }

    fn braces(&mut self, block: &[Statement]) -> String {
        format!("{{\n{}}}", self.lines(block))
    }

    fn optional(&mut self, expression: Option<&Expression>) -> String {
        expression.map(|expression| self.expression(expression)).unwrap_or_default()
    }

    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Declare(variable, value) => self.declaration(*variable, value.as_ref()) + ";",
            Statement::Evaluate(store) if store.operands.iter().any(|value| self.omits(value)) => String::new(),
            Statement::Evaluate(expression) => self.expression(expression) + ";",
            Statement::If(test, accept, reject) => {
                let first = format!("if ({}) {}", self.expression(test), self.braces(accept));
                match reject.as_slice() {
                    [] => first,
                    [chained @ Statement::If(..)] => format!("{first} else {}", self.statement(chained)),
                    _ => format!("{first} else {}", self.braces(reject)),
                }
            }
            Statement::Switch(selector, cases) => {
                let text: String = cases.iter().map(|case| self.case(case)).collect();
                let last = if cases.last().is_some_and(|case| case.body.is_empty()) { "    break;\n" } else { "" };
                format!("switch ({}) {{\n{text}{last}}}", self.expression(selector))
            }
            Statement::Loop(header) => self.repetition(header),
            Statement::Break => "break;".to_owned(),
            Statement::Continue => "continue;".to_owned(),
            Statement::Return(_) if self.in_main => format!("{}results[run] = trace; return;", self.memory()),
            Statement::Return(value) => format!("return {};", self.optional(value.as_ref())),
        }
    }

    fn case(&mut self, Case { label, body }: &Case) -> String {
        let label = label.as_ref().map_or("default".to_owned(), |label| format!("case {}", self.expression(label)));
        if body.iter().any(|statement| matches!(statement, Statement::Declare(..))) {
            format!("{label}: {}\n", self.braces(body))
        } else {
            format!("{label}:\n{}", self.lines(body))
        }
    }

    fn repetition(&mut self, header: &Loop) -> String {
        let counter = self.declaration(header.counter, Some(&header.start));
        let (test, step) = (self.optional(header.test.as_ref()), self.optional(header.step.as_ref()));
        let body = self.braces(&header.body);
        match header.kind {
            LoopKind::For => format!("for ({counter}; {test}; {step}) {body}"),
            LoopKind::While => format!("{{ {counter}; while ({test}) {body} }}"),
            // Mesa loses values when it unrolls one that has a `break` under a test of its counter. This hides the count.
            LoopKind::DoWhile if self.reader == Reader::Mesa => {
                format!("{{ {counter} + int(runs >> 8); do {body} while ({test}); }}")
            }
            LoopKind::DoWhile => format!("{{ {counter}; do {body} while ({test}); }}"),
        }
    }

    fn copy(&mut self, ty: &Type, text: &str) -> String {
        self.copied.insert(ty.clone());
        format!("copy({text})")
    }

    fn indexed(&mut self, whole: &Expression, text: &str, index: String) -> String {
        let storage = whole.root().map(|root| self.shader[root].storage);
        let is_in_memory = matches!(storage, Some(Storage::Buffer | Storage::Shared));
        match &whole.operation {
            // Mesa takes `v.yx[1]` from the wrong component of a buffer's member or a shared variable.
            Operation::Swizzle(components) if is_in_memory && self.reader == Reader::Mesa => {
                if whole.operands[0].ty.words() == 1 {
                    return format!("{}[{index}]", self.copy(&whole.ty, text));
                }
                let components: Vec<_> = components.iter().map(usize::to_string).collect();
                let inner = self.expression(&whole.operands[0]);
                self.indexed(&whole.operands[0], &inner, format!("int[]({})[{index}]", components.join(", ")))
            }
            _ if ends_a_sequence(whole) && self.reader == Reader::Mesa => {
                format!("{}[{index}]", self.copy(&whole.ty, text))
            }
            _ => format!("{text}[{index}]"),
        }
    }

    fn expression(&mut self, Expression { ty, operation, operands }: &Expression) -> String {
        let parts: Vec<String> = operands.iter().map(|operand| self.expression(operand)).collect();
        let infix = |symbol: &str| format!("({})", parts.join(&format!(" {symbol} ")));
        let call = |name: &str| format!("{name}({})", parts.join(", "));
        let texel = || format!("images[{}], ivec2({}, 0)", parts[0], parts[1]);
        match operation {
            Operation::Literal(bits) => literal(ty, *bits),
            Operation::Variable(variable) => {
                let variable = &self.shader[*variable];
                format!("{}{}", if variable.storage == Storage::Buffer { self.memory() } else { "" }, variable.name)
            }
            Operation::Member(index) => format!("{}.m{index}", parts[0]),
            Operation::Swizzle(components) => {
                let letters: String = components.iter().map(|&component| ['x', 'y', 'z', 'w'][component]).collect();
                let is_literal = parts[0].starts_with(|first: char| first.is_ascii_digit());
                format!("{}.{letters}", if is_literal { call("") } else { parts[0].clone() })
            }
            Operation::Index => self.indexed(&operands[0], &parts[0], parts[1].clone()),
            Operation::Construct => {
                let for_mesa = wide_matrix(ty, operands, &parts[0]).filter(|_| self.reader == Reader::Mesa);
                for_mesa.unwrap_or_else(|| call(&ty.to_string()))
            }
            Operation::Negate => format!("(-{})", parts[0]),
            Operation::Invert if ty.scalar() == Some(Scalar::Bool) => format!("(!{})", parts[0]),
            Operation::Invert => format!("(~{})", parts[0]),
            Operation::Binary(operator) => infix(symbol(*operator)),
            Operation::LogicalAnd => infix("&&"),
            Operation::LogicalOr => infix("||"),
            Operation::Conditional => format!("({} ? {} : {})", parts[0], parts[1], parts[2]),
            Operation::Sequence => call(""),
            Operation::Assign(operator) => infix(&format!("{}=", operator.map(symbol).unwrap_or_default())),
            Operation::Prefix(operator) => format!("({}{})", symbol(*operator).repeat(2), parts[0]),
            Operation::Postfix(operator) => format!("({}{})", parts[0], symbol(*operator).repeat(2)),
            Operation::Builtin(builtin) => {
                let mut name = format!("{builtin:?}");
                name[..1].make_ascii_lowercase();
                call(&name)
            }
            Operation::Modf => call("modf"),
            Operation::AddCarry => call("uaddCarry"),
            Operation::Atomic(function) if self.reader == Reader::Mesa => {
                let place = self.expression(&with_one_swizzle(&operands[0]));
                format!("atomic{function:?}({place}, {})", parts[1..].join(", "))
            }
            Operation::Atomic(function) => call(&format!("atomic{function:?}")),
            Operation::ImageLoad => format!("imageLoad({}).x", texel()),
            Operation::ImageStore => format!("imageStore({}, uvec4({}))", texel(), parts[2]),
            Operation::ImageAtomic(function) => {
                format!("imageAtomic{function:?}({}, {})", texel(), parts[2..].join(", "))
            }
            Operation::Call(function) => call(&format!("f{function}")),
            Operation::Note => {
                self.noted.insert(ty.clone());
                call("note")
            }
            Operation::Early if self.reader == Reader::Mesa => {
                let is_converted = operands[0].operation == Operation::Implicit;
                self.copy(ty, &if is_converted { call(&ty.to_string()) } else { parts[0].clone() })
            }
            Operation::Early | Operation::Implicit | Operation::Unwritten => parts[0].clone(),
        }
    }
}

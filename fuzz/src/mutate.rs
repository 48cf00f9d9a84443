//! Mutations that keep an input's form, since nearly all changes of single bytes die in a parser.

use std::sync::LazyLock;

use fastrand::Rng;

use crate::spirv::{self, MAGIC};

pub type Mutation = fn(&[u8], &mut Rng) -> Option<Vec<u8>>;

/// Mutates the first `size` bytes of libFuzzer's buffer, and gives the new size. Some turns are left to libFuzzer.
pub fn in_place(mutation: Mutation, buffer: &mut [u8], size: usize, most: usize, seed: u32) -> Option<usize> {
    let mut random = Rng::with_seed(seed.into());
    if random.u8(..4) == 0 {
        return None;
    }
    let mutant = mutation(&buffer[..size], &mut random).filter(|mutant| mutant.len() <= most)?;
    buffer[..mutant.len()].copy_from_slice(&mutant);
    Some(mutant.len())
}

/// The dictionary's paragraphs: words that can stand for one another. The last has awkward names.
static KINDS: LazyLock<Vec<Vec<&[u8]>>> = LazyLock::new(|| {
    let words = |paragraph: &'static str| paragraph.split('"').skip(1).step_by(2).map(str::as_bytes).collect();
    include_str!("../glsl.dict").split("\n\n").skip(1).map(words).collect()
});

/// `@` is an operand. Each form takes the place of an operand.
const EXPRESSIONS: &[&str] = &[
    "@[@]",
    "@[0]",
    "(@, @)",
    "(@ = @)",
    "@++",
    "-@",
    "(@ == @)",
    "(@ * @)",
    "(true ? @ : @)",
    "(@ == @ ? @ : @)",
    "@.x",
    "@.yx",
    "@.length()",
    "int(@)",
    "vec4(@)",
    "mat2(@)",
    "@(@)",
    "@[2](@, @)",
    "@[]",
];

/// `@` is a line, and `$` an operand.
const STATEMENTS: &[&str] = &[
    "if ($ == $) { @ } else { @ }\n",
    "for (int n = 0; n < 2; n++) { @ if ($ == $) continue; @ }\n",
    "do { @ break; } while ($ != $);\n",
    "switch (int($)) { case 0: default: @ case 1: return; }\n",
    "$ = $; @",
    "#if $\n@#else\n@#endif\n",
    "#define $($, $) @",
];

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Words, numbers, runs of operators, and single other bytes.
fn tokens(source: &[u8]) -> Vec<&[u8]> {
    let is_operator = |byte: u8| b"+-*/%<>=&|^!#".contains(&byte);
    let is_fraction = |a: u8, b: u8| (a.is_ascii_digit() && b == b'.') || (a == b'.' && b.is_ascii_digit());
    let joins =
        |&a: &u8, &b: &u8| (is_in_word(a) && is_in_word(b)) || (is_operator(a) && is_operator(b)) || is_fraction(a, b);
    source.chunk_by(joins).collect()
}

/// A form with each hole filled.
fn fill<'a>(form: &'static str, mut hole: impl FnMut(u8) -> &'a [u8]) -> Vec<u8> {
    let parts = form.as_bytes().chunks(1).map(|byte| if b"@$".contains(&byte[0]) { hole(byte[0]) } else { byte });
    parts.flatten().copied().collect()
}

fn replaced(parts: &[&[u8]], index: usize, new: &[u8]) -> Vec<u8> {
    [&parts[..index], &[new], &parts[index + 1..]].concat().concat()
}

fn renamed(tokens: &[&[u8]], old: &[u8], new: &[u8]) -> Vec<u8> {
    tokens.iter().flat_map(|&token| if token == old { new } else { token }).copied().collect()
}

/// Changes one token, one word everywhere, or one line.
pub fn glsl(source: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let tokens = tokens(source);
    let lines: Vec<&[u8]> = source.split_inclusive(|&byte| byte == b'\n').collect();
    let words: Vec<usize> = (0..tokens.len()).filter(|&index| is_in_word(tokens[index][0])).collect();
    let (word, line) = (*random.choice(&words)?, random.usize(..lines.len()));
    let any_word = |random: &mut Rng| tokens[words[random.usize(..words.len())]];
    let any_line = |random: &mut Rng| lines[random.usize(..lines.len())];
    let kin = |token: &[u8], random: &mut Rng| Some(*random.choice(KINDS.iter().find(|kind| kind.contains(&token))?)?);
    let known = |random: &mut Rng| {
        (0..20).find_map(|_| {
            let index = random.usize(..tokens.len());
            Some((index, kin(tokens[index], random)?))
        })
    };
    Some(match random.u8(..13) {
        0..3 => known(random).map(|(index, new)| replaced(&tokens, index, new))?,
        3..5 => known(random).map(|(index, new)| renamed(&tokens, tokens[index], new))?,
        5 => replaced(&tokens, word, any_word(random)),
        6 => {
            let kind = random.choice(&*KINDS)?;
            let kept = if random.bool() { tokens[word] } else { b"" };
            replaced(&tokens, word, &[*random.choice(kind)?, b" ", kept].concat())
        }
        7..9 => {
            let form = random.choice(EXPRESSIONS)?;
            replaced(&tokens, word, &fill(form, |_| if random.u8(..4) == 0 { any_word(random) } else { tokens[word] }))
        }
        9 => {
            let form = random.choice(STATEMENTS)?;
            replaced(&lines, line, &fill(form, |hole| if hole == b'@' { lines[line] } else { any_word(random) }))
        }
        10 => replaced(&lines, line, &[any_line(random), lines[line]].concat()),
        11 => {
            let kind = if random.bool() { KINDS.last() } else { random.choice(&*KINDS) }?;
            renamed(&tokens, tokens[word], random.choice(kind)?)
        }
        _ => replaced(&lines, line, b""),
    })
}

/// Changes an operand or an opcode, or moves, copies or drops an instruction.
pub fn spirv(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let words = spirv::words(input);
    let (choice, mut rest) = words.split_first()?;
    let mut instructions = Vec::new();
    while let Some(&first) = rest.first() {
        let length = if first == MAGIC { 5 } else { (first as usize >> 16).max(1) };
        instructions.push(rest.split_off(..length)?.to_vec());
    }
    let (chosen, other) = (random.choice(0..instructions.len())?, random.usize(..instructions.len()));
    let (donor, operand) = (instructions[other].clone(), random.usize(..instructions[chosen].len()));
    let instruction = &mut instructions[chosen];
    match random.u8(..8) {
        0..3 => instruction[operand] = *random.choice(&donor[1..])?,
        3 => instruction[operand] = random.choice([0, 1, 2, 0xFFFF, 1 << 20, 1 << 31, u32::MAX])?,
        4 => instruction[0] = instruction[0] & !0xFFFF | donor[0] & 0xFFFF,
        5 => {
            instruction.resize(operand + random.usize(1..4), *random.choice(&donor)?);
            instruction[0] = instruction[0] & 0xFFFF | (instruction.len() as u32) << 16;
        }
        6 => instructions.insert(chosen, donor),
        _ => drop(instructions.remove(chosen)),
    }
    Some(spirv::bytes(&[vec![*choice], instructions.concat()].concat()))
}

/// Changes a byte or a word in place, so that what follows it in a cache's entry can still be decoded.
pub fn entry(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let at = random.choice(1..input.len())?;
    let word = random.choice([0, 1, 2, 5, 0xFF, 1 << 20, i32::MAX as u32, u32::MAX])?.to_le_bytes();
    let mut mutant = input.to_vec();
    let width = if random.bool() { 1 } else { word.len() };
    mutant[at..].iter_mut().zip(word).take(width).for_each(|(old, new)| *old = new);
    Some(mutant)
}

//! Shader storage buffers and atomic counters.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use example_gpu::Buffer;

use super::{Script, bits, float, integer, lacking};

impl Script<'_> {
    pub(super) fn buffer_command(&mut self, words: &[&str]) -> Result<()> {
        let gl = &mut self.gl;
        match *words {
            ["ssbo", binding, bytes] => {
                gl.storage_buffers.insert(binding.parse()?, gl.new_buffer(bytes.parse()?)?);
            }
            ["ssbo", binding, "subdata", ty, offset, value] => {
                *word(&mut gl.storage_buffers, binding, offset.parse()?)? = bits(ty, value)?.to_ne_bytes();
            }
            ["probe", "ssbo", ty, binding, offset, comparison, expected] => {
                compare(ty, *word(&mut gl.storage_buffers, binding, offset.parse()?)?, comparison, expected)?;
            }
            ["atomic", "counters", count] => return self.buffer_command(&["atomic", "counter", "buffer", "0", count]),
            ["atomic", "counter", "buffer", binding, count] => {
                gl.counter_buffers.insert(binding.parse()?, gl.new_buffer(count.parse::<usize>()? * 4)?);
            }
            ["atomic", "counter", binding, index, value] => {
                *word(&mut gl.counter_buffers, binding, index.parse::<usize>()? * 4)? =
                    bits("uint", value)?.to_ne_bytes();
            }
            ["probe", "atomic", "counter", index, comparison, expected] => {
                compare(
                    "uint",
                    *word(&mut gl.counter_buffers, "0", index.parse::<usize>()? * 4)?,
                    comparison,
                    expected,
                )?;
            }
            _ => return lacking(),
        }
        Ok(())
    }
}

fn word<'b>(buffers: &'b mut HashMap<u32, Buffer>, binding: &str, offset: usize) -> Result<&'b mut [u8; 4]> {
    let bytes = buffers.get_mut(&binding.parse()?).context("no buffer is bound there")?.bytes_mut();
    bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut).context("the offset is outside the buffer")
}

fn compare(ty: &str, bytes: [u8; 4], comparison: &str, expected: &str) -> Result<()> {
    let (found, expected): (f64, f64) = match ty {
        "int" => (i32::from_ne_bytes(bytes).into(), (integer(expected)? as i32).into()),
        "uint" => (u32::from_ne_bytes(bytes).into(), (integer(expected)? as u32).into()),
        "float" => (f32::from_ne_bytes(bytes).into(), float(expected)?.into()),
        _ => return lacking(),
    };
    let holds = match comparison {
        "==" => found == expected,
        "!=" => found != expected,
        "<" => found < expected,
        "<=" => found <= expected,
        ">" => found > expected,
        ">=" => found >= expected,
        _ => return lacking(),
    };
    ensure!(holds, "the value is {found}");
    Ok(())
}

//! `probe ...`

use anyhow::{Result, ensure};

use super::{Script, counts, float, floats, lacking};

impl Script<'_> {
    pub(super) fn probe(&mut self, words: &[&str]) -> Result<()> {
        let [width, height] = self.gl.size();
        match *words {
            ["all", channels, ref colour @ ..] => self.expect([0, 0, width, height], channels, colour),
            ["depth", x, y, expected] => {
                let [x, y] = counts(&[x, y])?;
                let depth = self.gl.depth(x, y)?;
                ensure!((depth - float(expected)?).abs() < 0.01, "the depth is {depth}");
                Ok(())
            }
            [channels, x, y, ref colour @ ..] => self.expect(counts(&[x, y, "1", "1"])?, channels, colour),
            _ => lacking(),
        }
    }

    fn expect(&mut self, [left, bottom, width, height]: [u32; 4], channels: &str, colour: &[&str]) -> Result<()> {
        let expected = match channels {
            "rgb" => floats::<3>(colour)?.to_vec(),
            "rgba" => floats::<4>(colour)?.to_vec(),
            _ => return lacking(),
        };
        for (x, y, found) in self.gl.colours_in([left, bottom, width, height])? {
            let is_close = |channel: usize| (found[channel] - expected[channel]).abs() <= 0.01;
            ensure!((0..expected.len()).all(is_close), "({x}, {y}) is {found:.3?}");
        }
        Ok(())
    }
}

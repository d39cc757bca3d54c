//! How long a recording is, which is what listening is priced by.

const PCM_AND_ITS_KIN: [u32; 3] = [1, 3, 0xfffe];

/// `None` for anything but an uncompressed WAV file.
pub fn wav_seconds(bytes: &[u8]) -> Option<f64> {
    let number = |at: usize, length: usize| {
        let digits = bytes.get(at..at.checked_add(length)?)?;
        Some(digits.iter().rev().fold(0, |sum, byte| sum << 8 | u32::from(*byte)))
    };
    if !bytes.starts_with(b"RIFF") || bytes.get(8..12)? != b"WAVE" {
        return None;
    }
    let mut chunk = 12;
    while bytes.get(chunk..)?.get(..4)? != b"fmt " {
        let size = usize::try_from(number(chunk + 4, 4)?).ok()?;
        chunk = (chunk + 8).checked_add(size.checked_next_multiple_of(2)?)?;
    }
    let field = |offset, length| number(chunk + 8 + offset, length);
    let (encoding, channels, rate, bits) = (field(0, 2)?, field(2, 2)?, field(4, 4)?, field(14, 2)?);
    // From what a decoder goes by. The stated byte rate and sizes may be anything, and streams leave them open.
    let bytes_a_second = f64::from(channels) * f64::from(rate) * f64::from(bits) / 8.0;
    let length = f64::from(u32::try_from(bytes.len()).ok()?);
    (PCM_AND_ITS_KIN.contains(&encoding) && bytes_a_second > 0.0).then(|| length / bytes_a_second)
}

/** What speech models listen at, and all that some servers take. */
const RATE = 16_000;
const HEADER_BYTES = 44;

/** Frames of one length at any rate, as a 16-bit mono WAV file. */
export function wav(frames: Float32Array[], rate: number): File {
  const length = frames[0]?.length ?? 0;
  const samples = new Float32Array(frames.length * length);
  frames.forEach((frame, index) => samples.set(frame, index * length));
  const step = rate / RATE;
  const bytes = Math.floor(samples.length / step) * 2;
  const view = new DataView(new ArrayBuffer(HEADER_BYTES + bytes));

  // After `fmt `: its size, PCM in one channel, the rates, and two bytes of 16 bits a sample.
  const format = ['fmt ', 16, 0x1_0001, RATE, RATE * 2, 0x10_0002];
  ['RIFF', HEADER_BYTES - 8 + bytes, 'WAVE', ...format, 'data', bytes].forEach((field, index) => {
    if (typeof field === 'number') view.setUint32(index * 4, field, true);
    else new TextEncoder().encodeInto(field, new Uint8Array(view.buffer, index * 4));
  });

  for (let index = 0; index < bytes / 2; index++) {
    // The mean keeps tones that are too high for the new rate from folding into it.
    const span = samples.subarray(Math.floor(index * step), Math.ceil((index + 1) * step));
    const mean = span.reduce((sum, sample) => sum + sample, 0) / span.length;
    view.setInt16(HEADER_BYTES + index * 2, Math.max(-1, Math.min(1, mean)) * 0x7fff, true);
  }
  return new File([view.buffer], 'speech.wav');
}

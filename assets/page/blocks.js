// The audio of two versions in one mix, fetched a block at a time.
import { fetched } from "./net.js";

const MOST_KEPT = 24;
const HIGHEST_PEAK = 0.95;

export class Blocks {
  constructor(url, { sampleRate, blockFrames }, onGains) {
    Object.assign(this, { url, sampleRate, blockFrames, onGains, kept: new Map(), measured: [0, 0], peaks: [0, 0] });
  }

  // The server's, which make the sides equally loud. A fader may raise a peak, and then both are turned down.
  get gains() {
    const excess = Math.max(1, ...this.measured.map((gain, side) => (gain * this.peaks[side]) / HIGHEST_PEAK));
    return this.measured.map((gain) => gain / excess);
  }

  // A buffer for each side.
  get(index) {
    const { kept } = this;
    if (!kept.has(index)) {
      const request = fetched(`${this.url}/${index}`).then((response) => response.arrayBuffer());
      kept.set(index, request.then((bytes) => this.decode(bytes)));
      kept.get(index).catch(() => kept.delete(index));
      if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
    }
    return kept.get(index);
  }

  decode(bytes) {
    const header = new DataView(bytes);
    let offset = 0;
    const buffers = [0, 1].map((side) => {
      const [peak, frames] = [header.getFloat32(offset + 4, true), header.getUint32(offset + 8, true)];
      [this.measured[side], this.peaks[side]] = [header.getFloat32(offset, true), Math.max(this.peaks[side], peak)];
      const samples = new Int16Array(bytes, offset + 12, 2 * frames);
      offset += 12 + 4 * frames;
      const buffer = new AudioBuffer({ length: this.blockFrames, numberOfChannels: 2, sampleRate: this.sampleRate });
      for (const channel of [0, 1]) {
        const data = buffer.getChannelData(channel);
        for (let frame = 0; frame < frames; frame += 1) data[frame] = (samples[2 * frame + channel] * peak) / 32767;
      }
      return buffer;
    });
    this.onGains();
    return buffers;
  }
}

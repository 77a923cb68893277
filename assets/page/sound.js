// Plays before and after in step, from blocks that the server may still be rendering. Flipping only swaps two gains.
// Positions are the original's. A side at another tempo has its own frames, so a flip to it starts again from the same place in the music.
import { fetched } from "./net.js";

const AHEAD_S = 3;
const START_DELAY_S = 0.02;
const FADE_S = 0.004;
const BLOCKS_KEPT = 24;

export class Sound {
  constructor(onError) {
    this.onError = onError;
    this.side = 0;
    this.speeds = [1, 1];
    this.loop = null;
    this.playing = false;
    this.pausedAt = 0;
    this.pieces = [];
    this.run = 0;
    // One window plays at a time.
    this.windows = new BroadcastChannel("cyclegan-playing");
    this.windows.onmessage = () => this.pause();
  }

  // Keeps the place in the music, so that takes can be compared while they play.
  load(url, view, keepsSide) {
    if (url === this.url) return;
    const [position, wasPlaying] = [this.position, this.playing];
    this.pause();
    Object.assign(this, { url, rate: view.sampleRate, blockFrames: view.blockFrames, blocks: new Map(), gain: Infinity });
    this.duration = view.duration;
    this.speeds = [0, 1].map((side) => view.sides[side]?.speed ?? 1);
    if (!keepsSide) this.hear(view.sides.length - 1);
    this.pausedAt = position < view.duration ? position : 0;
    this.prepare(this.pausedAt, this.side);
    if (wasPlaying) this.play();
  }

  // In milliseconds.
  get position() {
    const now = this.context?.currentTime;
    const piece = this.playing && this.pieces.findLast(({ time }) => time <= now);
    return piece ? (1000 * Math.min(piece.frame + (now - piece.time) * this.rate, piece.end) * this.speeds[this.side]) / this.rate : this.pausedAt;
  }

  play() {
    if (!this.context) this.connect();
    this.context.resume();
    this.windows.postMessage(null);
    if (this.loop && (this.pausedAt < this.loop[0] || this.pausedAt >= this.loop[1])) this.pausedAt = this.loop[0];
    this.playing = true;
    const run = ++this.run;
    this.feed(run).catch((error) => {
      if (run !== this.run) return;
      this.pause();
      this.onError(error);
    });
  }

  pause() {
    this.pausedAt = this.position;
    this.playing = false;
    this.run += 1;
    for (const piece of this.pieces.splice(0)) piece.sources.forEach((source) => source.stop());
  }

  seek(position, loop = this.loop) {
    const wasPlaying = this.playing;
    this.pause();
    this.pausedAt = position;
    this.loop = loop;
    if (wasPlaying) this.play();
    else this.prepare(position, this.side);
  }

  // Nothing of one song may sound in the next.
  unload() {
    this.pause();
    Object.assign(this, { url: null, loop: null, pausedAt: 0 });
  }

  hear(side) {
    const restarts = this.playing && this.speeds[side] !== this.speeds[this.side];
    if (restarts) this.pause();
    this.side = side;
    if (restarts) this.play();
    this.sides?.forEach((node, index) => node.gain.setTargetAtTime(Number(index === side), this.context.currentTime, FADE_S));
  }

  connect() {
    // At the audio's own rate, blocks join sample for sample.
    this.context = new AudioContext({ sampleRate: this.rate });
    this.master = new GainNode(this.context);
    this.master.connect(this.context.destination);
    this.sides = [0, 1].map((index) => new GainNode(this.context, { gain: Number(index === this.side) }));
    this.sides.forEach((node) => node.connect(this.master));
  }

  frameAt(position, side = this.side) {
    return Math.max(0, Math.round((position / 1000 / this.speeds[side]) * this.rate));
  }

  prepare(position, side) {
    this.block(Math.floor(this.frameAt(position, side) / this.blockFrames)).catch(() => {}); // Reported if it is played.
  }

  async feed(run) {
    const [loopStart, last] = this.loop ? this.loop.map((edge) => this.frameAt(Math.min(edge, this.duration))) : [null, this.frameAt(this.duration)];
    const wait = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    let [frame, time] = [this.frameAt(this.pausedAt), 0];
    while (frame < last) {
      const index = Math.floor(frame / this.blockFrames);
      const buffers = await this.block(index);
      if (run !== this.run) return;
      const now = this.context.currentTime;
      time = Math.round(Math.max(time, now + START_DELAY_S) * this.rate) / this.rate;
      // The gain is the server's, shared by both sides; it falls if louder music is rendered later.
      if (this.pieces.length) this.master.gain.setTargetAtTime(this.gain, now, 0.1);
      else this.master.gain.setValueAtTime(this.gain, now);
      const end = Math.min((index + 1) * this.blockFrames, last);
      const sources = buffers.map((buffer, side) => {
        const source = new AudioBufferSourceNode(this.context, { buffer });
        source.connect(this.sides[side]);
        source.start(time, (frame % this.blockFrames) / this.rate, (end - frame) / this.rate);
        return source;
      });
      this.pieces = [...this.pieces.filter((piece) => piece.time > now - AHEAD_S), { time, frame, end, sources }];
      this.prepare((1000 * frame * this.speeds[this.side]) / this.rate, 1 - this.side); // For a flip.
      time += (end - frame) / this.rate;
      frame = end === last && loopStart !== null ? loopStart : end;
      await wait(time - now - AHEAD_S);
    }
    await wait(time - this.context.currentTime);
    if (run !== this.run) return;
    this.pause();
    this.pausedAt = 0;
  }

  block(index) {
    const { blocks } = this;
    if (!blocks.has(index)) {
      const request = fetched(`${this.url}/${index}`).then((response) => response.arrayBuffer());
      blocks.set(index, request.then((bytes) => this.decode(bytes, blocks === this.blocks)));
      blocks.get(index).catch(() => blocks.delete(index));
      if (blocks.size > BLOCKS_KEPT) blocks.delete(blocks.keys().next().value);
    }
    return blocks.get(index);
  }

  decode(bytes, isCurrent) {
    const header = new DataView(bytes);
    if (isCurrent) this.gain = Math.min(this.gain, header.getFloat32(0, true));
    let offset = 4;
    return [0, 1].map(() => {
      const [scale, frames] = [header.getFloat32(offset, true) / 32767, header.getUint32(offset + 4, true)];
      const samples = new Int16Array(bytes, offset + 8, 2 * frames);
      offset += 8 + 4 * frames;
      const buffer = new AudioBuffer({ length: this.blockFrames, numberOfChannels: 2, sampleRate: this.rate });
      for (const channel of [0, 1]) {
        const data = buffer.getChannelData(channel);
        for (let frame = 0; frame < frames; frame += 1) data[frame] = samples[2 * frame + channel] * scale;
      }
      return buffer;
    });
  }
}

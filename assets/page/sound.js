// Plays before and after in step, from blocks that the server renders as they are asked for. Flipping only swaps two gains.
// Positions are the original's. A side at another tempo has its own frames, so a flip to it starts again from the same place in the music.
import { Blocks } from "./blocks.js";

const AHEAD_S = 3;
const START_DELAY_S = 0.02;
const FADE_S = 0.004;
const SETTLE_S = 0.05;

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

  // The music goes on as it was until the new sound has come, and that takes over at the same place.
  load(url, mix, timing, keepsSide) {
    if (url === this.url && mix === this.mix) return null;
    const { sampleRate, blockFrames, duration, speeds } = timing;
    Object.assign(this, { url, mix, rate: sampleRate, blockFrames, duration, speeds: [speeds[0], speeds[1] ?? 1] });
    this.blocks = new Blocks(url, timing, () => this.settle());
    if (!keepsSide) this.side = speeds.length - 1;
    if (this.position >= duration) this.seek(0);
    else if (this.playing) this.start();
    return this.prepare(this.position, this.side);
  }

  // In milliseconds.
  get position() {
    return this.positionAt(this.context?.currentTime);
  }

  positionAt(time) {
    const piece = this.playing && this.pieces.findLast((one) => one.time <= time);
    return piece ? (1000 * Math.min(piece.frame + (time - piece.time) * this.rate, piece.end) * piece.speed) / this.rate : this.pausedAt;
  }

  play() {
    if (!this.context) this.connect();
    this.context.resume();
    this.windows.postMessage(null);
    if (this.loop && (this.pausedAt < this.loop[0] || this.pausedAt >= this.loop[1])) this.pausedAt = this.loop[0];
    this.playing = true;
    this.start();
  }

  start() {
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
    this.endPieces(this.context?.currentTime);
  }

  endPieces(time) {
    for (const node of this.output?.gains ?? []) node.gain.setTargetAtTime(0, time, FADE_S);
    for (const piece of this.pieces.splice(0)) piece.sources.forEach((source) => source.stop(time + 6 * FADE_S));
    this.output = null;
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
    this.side = side;
    if (restarts) this.start();
    else if (this.output?.run === this.run) this.openSide(this.context.currentTime);
  }

  openSide(time) {
    this.sides.forEach((node, index) => node.gain.setTargetAtTime(Number(index === this.side), time, FADE_S));
  }

  connect() {
    // At the audio's own rate, blocks join sample for sample.
    this.context = new AudioContext({ sampleRate: this.rate });
    this.sides = [0, 1].map((index) => new GainNode(this.context, { gain: Number(index === this.side) }));
    this.sides.forEach((node) => node.connect(this.context.destination));
  }

  // The gains follow the server's measure of the two sides.
  settle() {
    const { output } = this;
    output?.gains.forEach((node, side) => node.gain.setTargetAtTime(output.blocks.gains[side], Math.max(this.context.currentTime, output.time + 4 * FADE_S), SETTLE_S));
  }

  frameAt(position, side = this.side) {
    return Math.max(0, Math.round((position / 1000 / this.speeds[side]) * this.rate));
  }

  blockAt(position, side = this.side) {
    return this.blocks.get(Math.floor(this.frameAt(position, side) / this.blockFrames));
  }

  prepare(position, side) {
    return this.blockAt(position, side).catch(() => {}); // Reported if it is played.
  }

  // From whatever is still sounding.
  takeOver(run) {
    const [time, { blocks }] = [Math.round((this.context.currentTime + START_DELAY_S) * this.rate) / this.rate, this];
    const position = (this.pausedAt = this.positionAt(time));
    this.endPieces(time);
    this.openSide(time);
    const gains = this.sides.map((side) => new GainNode(this.context, { gain: 0 }));
    gains.forEach((node, side) => node.connect(this.sides[side]) && node.gain.setTargetAtTime(blocks.gains[side], time, FADE_S / 4));
    this.output = { run, time, gains, blocks };
    return [this.frameAt(position), time];
  }

  async feed(run) {
    const [loopStart, last] = this.loop ? this.loop.map((edge) => this.frameAt(Math.min(edge, this.duration))) : [null, this.frameAt(this.duration)];
    const wait = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    await this.blockAt(this.position);
    if (run === this.run && this.pieces.length) await this.blockAt(this.positionAt(this.context.currentTime + 2 * START_DELAY_S));
    if (run !== this.run) return;
    let [frame, time] = this.takeOver(run);
    if (frame >= last) frame = loopStart ?? frame;
    while (frame < last) {
      const index = Math.floor(frame / this.blockFrames);
      const buffers = await this.blocks.get(index);
      if (run !== this.run) return;
      const now = this.context.currentTime;
      if (time < now) time = Math.round((now + START_DELAY_S) * this.rate) / this.rate;
      const end = Math.min((index + 1) * this.blockFrames, last);
      const sources = buffers.map((buffer, side) => {
        const source = new AudioBufferSourceNode(this.context, { buffer });
        source.connect(this.output.gains[side]);
        source.start(time, (frame % this.blockFrames) / this.rate, (end - frame) / this.rate);
        return source;
      });
      const speed = this.speeds[this.side];
      this.pieces = [...this.pieces.filter((piece) => piece.time > now - AHEAD_S), { time, frame, end, speed, sources }];
      this.prepare((1000 * frame * speed) / this.rate, 1 - this.side); // For a flip.
      time += (end - frame) / this.rate;
      frame = end === last && loopStart !== null ? loopStart : end;
      await wait(time - now - AHEAD_S);
      if (run !== this.run) return;
    }
    await wait(time - this.context.currentTime);
    if (run !== this.run) return;
    this.pause();
    this.pausedAt = 0;
  }
}

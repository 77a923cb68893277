// <train-tab>: a form for a new run, beside the runs. demo/train_tab.py is its other half.
import { Monitor } from "./monitor.js";
import { Tab } from "./tab.js";
import { TrainForm } from "./train-form.js";

const GOING = ["queued", "starting", "training", "stopping"];

class TrainTab extends Tab {
  name = "Train";

  layOut() {
    this.monitor = new Monitor(this);
    this.body.classList.add("train");
    this.body.append(this.monitor.node, this.monitor.welcome);
  }

  async refresh() {
    const isFirst = !this.form;
    if (isFirst) this.body.prepend((this.form = new TrainForm(this, await this.ask("fields"))).node);
    const runs = await this.monitor.refresh();
    this.form.isBehind = runs.some(({ state }) => GOING.includes(state));
    this.form.blame(this.monitor.run?.blamed);
    this.form.arrange();
    // A browser would put the page back where it was scrolled to.
    if (isFirst && this.form.isBehind) this.monitor.comeIntoView();
    if (this.form.isStale || this.lost.textContent) await this.form.restore();
  }

  leave() {
    this.monitor.sample.pause();
    if (this.form) this.form.isStale = true;
  }

  dropped(event) {
    this.form?.dropped(event);
  }
}

customElements.define("train-tab", TrainTab);

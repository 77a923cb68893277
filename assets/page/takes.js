// Every take of the song: to show, compare, star, name or delete.
import { button, make, refill, titled } from "./dom.js";
import { icon } from "./icons.js";

const heading = ({ name, kind, engine }) => name || (kind === "re-arrange" ? titled(engine) : `${titled(kind)}, ${engine}`);

export class Takes {
  constructor(store, onShow) {
    Object.assign(this, { store, onShow, naming: null });
    this.list = make("ul", { className: "entries" });
    this.node = make("section", { className: "card takes", id: "takes", "aria-label": "Takes" }, make("h2", {}, "Takes"), this.list);
  }

  show({ id, takes, shown, compared }) {
    if (id !== this.id) this.naming = null;
    if (this.naming !== null && this.list.querySelector("input")) return; // A name is being typed.
    const hasSounds = takes.some(({ sound }) => sound);
    refill(this.list, [id, takes, shown, compared, this.naming], () => [this.original(shown), ...takes.map((take) => this.row(take, shown, compared, hasSounds))]);
    if (id !== this.id || shown !== this.shown) this.reveal();
    Object.assign(this, { id, shown });
  }

  // In the list alone; the page stays where it is.
  reveal() {
    const [row, { list }] = [this.list.querySelector(".current"), this];
    list.scrollTop = Math.min(Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight), row.offsetTop);
  }

  entry(number, shown, ...content) {
    const choose = async () => (await this.store.act({ do: "show", take: number })) && this.onShow();
    return button(content, choose, { className: "entry", "aria-pressed": number === shown, "data-key": `show ${number}` });
  }

  original(shown) {
    return make("li", { className: shown ? "" : "current" }, make("span", { className: "ordinal" }), this.entry(null, shown, make("bdi", {}, "Original")));
  }

  row(take, shown, compared, hasSounds) {
    const { number, isStarred } = take;
    const act = (action, options) => this.store.act({ take: number, ...action }, options);
    const tool = (content, verb, onclick, properties) => button(content, onclick, { className: "bare", "aria-label": `${verb} take ${number}`, title: verb, ...properties });
    const details = [take.details, hasSounds && `♪ ${take.sound ?? this.store.offers.defaultSound}`].filter(Boolean).join(" · ");
    const words = this.entry(number, shown, make("span", { className: "unseen" }, `Take ${number}: `), make("bdi", {}, heading(take)), " ", make("small", { title: details }, details));
    const compare = async () => (await act({ do: shown ? "compare" : "show", take: number === compared ? null : number })) && this.onShow();
    const remove = async () => {
      if (await act({ do: "delete" })) this.offerBack(number);
      this.list.querySelector(".current .entry")?.focus({ preventScroll: true });
    };
    return make(
      "li",
      { className: number === shown ? "current" : "", "data-take": number },
      make("span", { className: "ordinal", "aria-hidden": true }, String(number)),
      number === this.naming ? this.nameField(take) : words,
      shown !== null && number !== shown && tool("A/B", "Compare with", compare, { className: "bare versus", "aria-pressed": number === compared, title: `Compare with take ${shown}` }),
      tool(icon("star"), "Star", () => act({ do: "star", isStarred: !isStarred }), { "aria-pressed": isStarred }),
      tool(icon("pencil"), "Name", () => this.startNaming(number), { "data-key": `name ${number}` }),
      tool(icon("bin"), "Delete", remove),
    );
  }

  offerBack(take) {
    const { store } = this;
    const { link } = store;
    store.messages.say(`Take ${take} is deleted.`, { offer: { text: "Undo", action: () => link === store.link && store.act({ do: "restore", take }) } });
  }

  startNaming(number) {
    this.naming = number;
    this.show(this.store.state);
    const field = this.list.querySelector("input");
    field.focus();
    field.select();
  }

  nameField(take) {
    const end = (isKept) => {
      if (this.naming !== take.number) return;
      this.naming = null;
      if (isKept && field.value !== take.name) this.store.act({ do: "name", take: take.number, name: field.value });
      else this.show(this.store.state);
    };
    const onkeydown = (event) => ["Enter", "Escape"].includes(event.key) && (event.preventDefault(), end(event.key === "Enter"));
    const looks = { type: "text", value: take.name, placeholder: heading({ ...take, name: "" }), maxLength: 80, "aria-label": `Name of take ${take.number}`, "data-key": `name ${take.number}` };
    const field = make("input", { ...looks, onkeydown, onblur: () => end(true) });
    return field;
  }
}

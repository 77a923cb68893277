"""The Transfer tab is one custom element, which talks to `routes` and keeps nothing in Gradio's components."""

import gradio as gr


def add_transfer_tab() -> None:
    gr.HTML(html_template="<transfer-tab></transfer-tab>", padding=False)
